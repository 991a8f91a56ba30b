% gene(Gene, Condition, Level): 1 is up, and -1 is down. Unchanged values are left out.

:- modeh(1, gene(+gene, +condition, #level)).
:- set(classes, [-1, 1]).

english(gene(Gene, Condition, 1), [Gene, 'is up in', Condition]).
english(gene(Gene, Condition, -1), [Gene, 'is down in', Condition]).
