:- modeh(1, stable(+scene)).
:- modeb(*, block(+scene, -block)).
:- modeb(1, colour(+block, #colour)).
:- modeb(1, shape(+block, #shape)).
:- modeb(1, size(+block, #size)).
:- modeb(*, on(+block, -block)).
:- determination(stable/1, block/2).
:- determination(stable/1, colour/2).
:- determination(stable/1, shape/2).
:- determination(stable/1, size/2).
:- determination(stable/1, on/2).
:- set(i, 3).
:- set(clauselength, 5).
