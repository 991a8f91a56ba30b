:- modeh(1, flagged(+list)).
:- modeb(1, head(+list, -number)).
:- modeb(1, tail(+list, -list)).
:- modeb(1, even(+number)).
:- modeb(1, odd(+number)).
:- modeb(1, negative(+number)).
:- modeb(1, flagged(+list)).
:- determination(flagged/1, head/2).
:- determination(flagged/1, tail/2).
:- determination(flagged/1, even/1).
:- determination(flagged/1, odd/1).
:- determination(flagged/1, negative/1).
:- determination(flagged/1, flagged/1).

head([Head|_], Head).
tail([_|Tail], Tail).
even(Number) :- Number mod 2 =:= 0.
odd(Number) :- Number mod 2 =:= 1.
negative(Number) :- Number < 0.
