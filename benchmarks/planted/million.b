:- modeh(1, watches(+viewer, +film)).
:- modeb(*, likes(+viewer, -genre)).
:- modeb(1, genre(+film, -genre)).
:- modeb(1, genre(+film, #genre)).
:- modeb(1, speaks(+viewer, -language)).
:- modeb(1, language(+film, -language)).
:- modeb(1, plan(+viewer, #plan)).
:- modeb(1, age(+viewer, -years)).
:- modeb(1, at_most(+years, #years)).
:- modeb(1, awarded(+film)).
:- determination(watches/2, likes/2).
:- determination(watches/2, genre/2).
:- determination(watches/2, speaks/2).
:- determination(watches/2, language/2).
:- determination(watches/2, plan/2).
:- determination(watches/2, age/2).
:- determination(watches/2, at_most/2).
:- determination(watches/2, awarded/1).
:- set(clauselength, 5).

at_most(Years, Limit) :- number(Years), number(Limit), Years =< Limit.
