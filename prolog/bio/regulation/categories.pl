% category(Gene, Category): a FunCat or GO class of the gene, or one above such a class.

:- dynamic category/2.
:- consult('categories.pl').

:- modeb(*, category(+gene, #category)).

english(category(Gene, Category), [Gene, 'is in category', Category]).
