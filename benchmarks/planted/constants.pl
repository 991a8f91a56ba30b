returns(Customer) :- bought(Customer, p3), bought(Customer, p8).
returns(Customer) :- bought(Customer, p5), town(Customer, t0).
returns(Customer) :- bought(Customer, Product), brand(Product, b0), bought(Customer, p1).
