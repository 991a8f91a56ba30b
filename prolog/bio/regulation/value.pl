% gene(Gene, Condition, Value): the gene's log ratio.

:- modeh(1, gene(+gene, +condition, #value)).
:- set(tree_type, regression).

english(gene(Gene, Condition, Value), [Gene, 'has a log ratio of', Value, in, Condition]).
