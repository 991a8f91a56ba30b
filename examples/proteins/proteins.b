% Which proteins cross a membrane? The positives are the entries that Swiss-Prot's curators
% gave the keyword "Transmembrane". The background knows only the sequences.

:- modeh(1, transmembrane(+protein)).
:- modeb(1, residues(+protein, -length)).
:- modeb(*, stretch(+protein, -stretch)).
:- modeb(1, hydropathy(+stretch, -hydropathy)).
:- modeb(1, near_n_terminus(+stretch)).
:- modeb(1, \+ near_n_terminus(+stretch)).
:- modeb(1, charged(+stretch)).
:- modeb(1, \+ charged(+stretch)).
:- modeb(1, +hydropathy >= #float).
:- modeb(1, +length >= #int).
:- modeb(1, +length =< #int).

:- determination(transmembrane/1, residues/2).
:- determination(transmembrane/1, stretch/2).
:- determination(transmembrane/1, hydropathy/2).
:- determination(transmembrane/1, near_n_terminus/1).
:- determination(transmembrane/1, charged/1).
:- determination(transmembrane/1, (>=)/2).
:- determination(transmembrane/1, (=<)/2).

:- set(i, 3).
:- set(clauselength, 6).
:- set(noise, 1).

:- [windows].

english(transmembrane(Protein), [Protein, 'crosses a membrane']).
english(residues(Protein, Length), [Protein, has, Length, residues]).
english(hydropathy(Stretch, Mean), ['the mean hydropathy of', Stretch, is, Mean]).
english(near_n_terminus(Stretch), [Stretch, 'is near the N-terminus']).
english(charged(Stretch), [Stretch, 'has a charged residue']).

stretch(Protein, Protein-Start) :- window(Protein, Start, _, _).
hydropathy(Protein-Start, Mean) :- window(Protein, Start, _, Mean).

% Where a signal peptide would be.
near_n_terminus(_-Start) :- Start =< 15.

charged(Protein-Start) :-
    window(Protein, Start, Residues, _),
    member(Residue, ['D', 'E', 'K', 'R']),
    sub_atom(Residues, _, 1, _, Residue),
    !.
