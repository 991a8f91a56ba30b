% Predicting a gene's functional classes from its sequence and its homologues.
%
%   function(Gene, Classes)           the examples: function.f to learn from, held_out.f to test
%   is_a(Class, Parent)
%   hit(Gene, Protein, EValue)        another gene, or a database entry that is none of the genes
%   nearest_hit(Gene, Protein, EValue)    the best of those that have a known class
%   known_class(Protein, Class)       never that of a held-out gene
%   membrane_helices(Gene, Count)     stretches of 19 residues whose mean hydropathy is 1.6 or more
%   hydropathy(Gene, Where, Level)    the highest such mean near the start, or anywhere
%
% Genes have the facts that follow from a sequence, with pair_ratio/4 only where its level is 10.
% Only database entries have the other facts that are described below.

:- set(dependent, 2).
:- set(tree_type, hierarchy).
:- set(hierarchy, is_a).
:- set(clauselength, 3).
:- set(levels, 20).

:- modeh(1, function(+gene, #classes)).
:- modeb(*, nearest_homologue(+gene, -protein, #limit)).
:- modeb(*, homologue(+gene, -protein, #limit)).
:- modeb(*, known_class(+protein, #class)).
:- modeb(*, keyword(+protein, #keyword)).
:- modeb(*, description(+protein, #word)).
:- modeb(*, mnemonic(+protein, #mnemonic)).
:- modeb(*, lineage(+protein, #taxon)).
:- modeb(*, go(+protein, #term)).
:- modeb(*, db_ref(+protein, #reference)).
:- modeb(*, residue_ratio(+gene, #residue, -level)).
:- modeb(*, pair_ratio(+gene, #residue, #residue, #level)).
:- modeb(1, molecular_weight(+gene, -level)).
:- modeb(1, chain_length(+gene, -level)).
:- modeb(1, isoelectric_point(+gene, -level)).
:- modeb(*, structure_ratio(+gene, #state, -level)).
:- modeb(*, hydropathy(+gene, #where, -level)).
:- modeb(1, membrane_helices(+gene, -count)).
:- modeb(1, +level >= #int).
:- modeb(1, +level =< #int).
:- modeb(1, +count >= #int).
:- modeb(1, +count =< #int).

:- dynamic hit/3, nearest_hit/3, is_a/2.
:- [facts].

homologue(Gene, Protein, Limit) :-
    hit(Gene, Protein, EValue),
    evalue_limit(Limit),
    EValue =< Limit.

nearest_homologue(Gene, Protein, Limit) :-
    nearest_hit(Gene, Protein, EValue),
    evalue_limit(Limit),
    EValue =< Limit.

evalue_limit(1.0e-20).
evalue_limit(1.0e-5).
evalue_limit(0.01).
evalue_limit(10).

english(function(G, C), [G, 'is in the class', C]).
english(homologue(G, P, E), [G, 'resembles', P, 'at an E-value up to', E]).
english(nearest_homologue(G, P, E), ['the best classified match of', G, is, P, 'at an E-value up to', E]).
english(known_class(P, C), [P, 'is in', C]).
english(membrane_helices(G, N), ['the number of membrane helices in', G, is, N]).
english(hydropathy(G, start, L), ['the level of hydropathy at the start of', G, is, L]).
english(hydropathy(G, peak, L), ['the level of peak hydropathy in', G, is, L]).
