recalled(Product) :- made_with(Product, m1), sourced_in(Product, k2).
recalled(Product) :- made_with(Product, m3), weight(Product, Grams), heavier(Grams, 900).
