% gene(Gene, Condition, Level): 1 is up, -1 is down, and 0 is unchanged.

:- modeh(1, gene(+gene, +condition, #level)).
:- set(classes, [-1, 0, 1]).

english(gene(Gene, Condition, 1), [Gene, 'is up in', Condition]).
english(gene(Gene, Condition, 0), [Gene, 'is unchanged in', Condition]).
english(gene(Gene, Condition, -1), [Gene, 'is down in', Condition]).
