% Who descends from whom, among some Greek gods? The answer needs recursion.

:- modeh(1, ancestor(+person, +person)).
:- modeb(*, parent(+person, -person)).
:- modeb(1, female(+person)).
:- modeb(1, ancestor(+person, +person)).

:- determination(ancestor/2, parent/2).
:- determination(ancestor/2, female/1).
:- determination(ancestor/2, ancestor/2).

english(ancestor(X, Y), [X, 'is an ancestor of', Y]).
english(parent(X, Y), [X, 'is a parent of', Y]).

parent(gaia, cronus).
parent(uranus, cronus).
parent(gaia, rhea).
parent(uranus, rhea).
parent(cronus, zeus).
parent(rhea, zeus).
parent(cronus, hera).
parent(rhea, hera).
parent(cronus, poseidon).
parent(rhea, poseidon).
parent(zeus, ares).
parent(hera, ares).
parent(zeus, hebe).
parent(hera, hebe).
parent(poseidon, triton).
parent(ares, harmonia).
parent(harmonia, semele).

female(gaia).
female(rhea).
female(hera).
female(hebe).
female(harmonia).
female(semele).
