flagged(List) :- head(List, Number), negative(Number), even(Number).
flagged(List) :- tail(List, Tail), flagged(Tail).
