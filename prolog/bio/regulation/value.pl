% gene(Gene, Condition, Value): the gene's log ratio.

:- modeh(1, gene(+gene, +condition, #value)).
:- set(tree_type, regression).
% A node chooses among thousands of tests, so the best must be that much more significant.
:- set(ftest, 0.00001).

english(gene(Gene, Condition, Value), [Gene, 'has a log ratio of', Value, in, Condition]).
