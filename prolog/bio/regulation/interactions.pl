% interacts(Gene, Partner): their proteins interact. Each pair is there both ways round.

:- dynamic interacts/2.
:- consult('interactions.pl').

:- modeb(*, interacts(+gene, #partner)).
% These two ask whether any regulator that the gene's protein interacts with is up, or down.
:- modeb(*, interacts(+gene, -partner)).
:- modeb(1, expression(+partner, +condition, #level)).

english(interacts(Gene, Partner), [Gene, 'interacts with', Partner]).
