faulty(Part) :- c1(Part, a), x1(Part, X), X >= 60.
faulty(Part) :- x2(Part, X), X =< 30, x3(Part, Y), Y >= 55.
faulty(Part) :- c2(Part, b), c3(Part, c).
