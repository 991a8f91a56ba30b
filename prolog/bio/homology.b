% Which proteins are homologous to each query?
%
% Positives are a query's sure hits, and negatives are proteins that its search did not find.
% twilight.pl has its doubtful hits, and rules.pl the rules that re-ranked them.

:- modeh(1, homologous(+query, +protein)).
:- modeb(1, +query = #query).

:- modeb(*, keyword(+protein, #keyword)).
:- modeb(*, description(+protein, #word)).
:- modeb(1, mnemonic(+protein, #mnemonic)).
:- modeb(*, lineage(+protein, #taxon)).
:- modeb(*, go(+protein, #term)).
:- modeb(*, db_ref(+protein, #reference)).

:- modeb(*, residue_ratio(+protein, #residue, -level)).
:- modeb(*, pair_ratio(+protein, #residue, #residue, -level)).
:- modeb(1, molecular_weight(+protein, -level)).
:- modeb(1, chain_length(+protein, -level)).
:- modeb(1, isoelectric_point(+protein, -level)).
:- modeb(*, structure_ratio(+protein, #state, -level)).
:- modeb(1, +level >= #int).
:- modeb(1, +level =< #int).

:- determination(homologous/2, (=)/2).
:- determination(homologous/2, keyword/2).
:- determination(homologous/2, description/2).
:- determination(homologous/2, mnemonic/2).
:- determination(homologous/2, lineage/2).
:- determination(homologous/2, go/2).
:- determination(homologous/2, db_ref/2).
:- determination(homologous/2, residue_ratio/3).
:- determination(homologous/2, pair_ratio/4).
:- determination(homologous/2, molecular_weight/2).
:- determination(homologous/2, chain_length/2).
:- determination(homologous/2, isoelectric_point/2).
:- determination(homologous/2, structure_ratio/3).
:- determination(homologous/2, (>=)/2).
:- determination(homologous/2, (=<)/2).

:- set(clauselength, 5).
:- set(minpos, 2).
:- set(noise, 5).

% There may be no facts of some kinds.
:- dynamic keyword/2, description/2, mnemonic/2, lineage/2, go/2, db_ref/2.
:- dynamic residue_ratio/3, pair_ratio/4, structure_ratio/3.
:- dynamic molecular_weight/2, chain_length/2, isoelectric_point/2.
:- [facts].

english(homologous(Q, P), [P, 'is homologous to', Q]).
