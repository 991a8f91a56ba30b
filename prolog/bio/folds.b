% What tells a SCOP fold from the other folds of its class?
%
% To add knowledge, define a predicate here, and give it a mode and a determination.
% A new number about a whole domain needs only a clause of measure/3, and a line among the cuts/2.

:- modeh(1, fold(#fold, +domain)).

:- modeb(*, adjacent(+domain, -element, -element, #position, #kind, #kind)).
:- modeb(1, has_pro(+element)).
:- modeb(1, size(+element, #grade)).
:- modeb(1, hydrophobic(+element, #grade)).
:- modeb(1, amphipathic(+element, #grade)).
:- modeb(1, coil_after(+element, #grade)).
:- modeb(*, starts_with(+domain, #kinds)).
:- modeb(*, ends_with(+domain, #kinds)).
:- modeb(*, at_least(+domain, #measure, #cut)).
:- modeb(*, at_most(+domain, #measure, #cut)).
% The recall is the number of percentages, and a domain's first likeness is to itself.
% So a rule names only a domain that it was learned from.
:- modeb(7, resembles(+domain, #template, #percent)).
% A tree has no use for recall, and is told the same by this.
:- set(example_type, template).

:- determination(fold/2, resembles/3).
:- determination(fold/2, at_least/3).
:- determination(fold/2, at_most/3).
:- determination(fold/2, starts_with/2).
:- determination(fold/2, ends_with/2).
:- determination(fold/2, adjacent/6).
:- determination(fold/2, has_pro/1).
:- determination(fold/2, size/2).
:- determination(fold/2, hydrophobic/2).
:- determination(fold/2, amphipathic/2).
:- determination(fold/2, coil_after/2).

:- set(i, 2).
:- set(clauselength, 3).
% A rule may cover negatives, if it is right four times in five, and on several domains.
:- set(noise, 10000).
:- set(minacc, 0.8).
:- set(minpos, 4).
% For ilpbridge: a tenth of its usual search is enough for so few examples.
:- set(effort, 0.1).

% domains.pl has these facts. A kind is h for a helix, and e for a strand.
%
%   element(Domain, Element, Position, Kind)  helices and strands are numbered together, from 1
%   element_length(Element, Residues)
%   coil(Element, Next, Residues)             what lies between neighbouring elements
%   has_pro(Element)                          it holds a proline
%   hydrophobicity(Element, Mean)             on Eisenberg's consensus scale
%   hydrophobic_moment(Element, Mean)         at 100 degrees a residue in a helix, 170 in a strand
%   starts_with(Domain, Kinds)                of its first 1 to 5 elements, such as eheeh
%   ends_with(Domain, Kinds)
%   measure(Domain, Name, Value)              the names are those in cuts/2
%
% likeness.pl has likeness(Domain, Template, Percent), from aligning their elements in order, by
% kind, length, hydrophobicity and the coils on either side. It leaves out those under 45%.
:- multifile measure/3.
:- [domains, likeness].

% First, at Position, is followed by Second.
adjacent(Domain, First, Second, Position, FirstKind, SecondKind) :-
    element(Domain, First, Position, FirstKind),
    coil(First, Second, _),
    element(_, Second, _, SecondKind).

size(Element, Grade) :-
    element(_, Element, _, Kind),
    element_length(Element, Residues),
    (   Kind = h, graded(Residues, 9, 17, short, long, Grade)
    ;   Kind = e, graded(Residues, 5, 8, short, long, Grade)
    ).

coil_after(Element, Grade) :-
    coil(Element, _, Residues),
    graded(Residues, 4, 8, short, long, Grade).

hydrophobic(Element, Grade) :-
    hydrophobicity(Element, Mean),
    graded(Mean, -0.05, 0.4, low, high, Grade).

amphipathic(Element, Grade) :-
    hydrophobic_moment(Element, Mean),
    graded(Mean, 0.25, 0.45, low, high, Grade).

% A value between the two bounds has no grade.
graded(Value, Lower, _, Low, _, Low) :- Value < Lower.
graded(Value, _, Upper, _, High, High) :- Value >= Upper.

at_least(Domain, Name, Cut) :- measure(Domain, Name, Value), cut(Name, Cut), Cut > 0, Value >= Cut.
at_most(Domain, Name, Cut) :- measure(Domain, Name, Value), cut(Name, Cut), Value =< Cut.

resembles(Domain, Template, Percent) :-
    likeness(Domain, Template, Likeness),
    cut(likeness, Percent),
    Likeness >= Percent.

cuts(residues, [60, 80, 100, 120, 150, 180, 220, 260, 320, 400]).
cuts(helices, [0, 1, 2, 3, 4, 5, 6, 8, 10, 14]).
cuts(strands, [0, 2, 4, 5, 6, 7, 8, 10, 12, 16]).
cuts(helix_percent, [10, 20, 30, 40, 50, 60, 70, 80]).
cuts(strand_percent, [10, 15, 20, 25, 30, 40, 50]).
cuts(mean_helix_length, [8, 10, 12, 14, 17, 20]).
cuts(mean_strand_length, [4, 5, 6, 7, 8]).
cuts(strand_strand, [0, 1, 2, 3, 5, 8]).
cuts(helix_helix, [0, 1, 2, 3, 5]).
cuts(strand_helix_strand, [0, 1, 2, 3, 4, 6]).
cuts(likeness, [45, 50, 55, 60, 65, 70, 75]).

% As facts, the cuts let the predicates above be listed once and for all, which is quicker.
:- dynamic cut/2.
:- forall((cuts(Name, Cuts), member(Cut, Cuts)), assertz(cut(Name, Cut))).

english(fold(Name, Domain), [Domain, 'has the fold', Name]).
english(adjacent(Domain, First, Second, Position, h, h),
        [Domain, has, First, 'as a helix at position', Position, with, Second, 'as a helix next']).
english(adjacent(Domain, First, Second, Position, h, e),
        [Domain, has, First, 'as a helix at position', Position, with, Second, 'as a strand next']).
english(adjacent(Domain, First, Second, Position, e, h),
        [Domain, has, First, 'as a strand at position', Position, with, Second, 'as a helix next']).
english(adjacent(Domain, First, Second, Position, e, e),
        [Domain, has, First, 'as a strand at position', Position, with, Second, 'as a strand next']).
english(has_pro(Element), [Element, 'holds a proline']).
english(size(Element, Grade), [Element, is, Grade]).
english(coil_after(Element, Grade), ['the coil after', Element, is, Grade]).
english(hydrophobic(Element, Grade), [Element, has, Grade, hydrophobicity]).
english(amphipathic(Element, Grade), [Element, 'has a', Grade, 'hydrophobic moment']).
english(starts_with(Domain, Kinds), [Domain, 'starts with the elements', Kinds]).
english(ends_with(Domain, Kinds), [Domain, 'ends with the elements', Kinds]).
english(resembles(Domain, Template, Percent),
        [Domain, 'aligns with', Template, 'to at least', Percent, percent]).
english(at_least(Domain, helix_percent, Cut), [Domain, 'is at least', Cut, 'percent helix']).
english(at_most(Domain, helix_percent, Cut), [Domain, 'is at most', Cut, 'percent helix']).
english(at_least(Domain, strand_percent, Cut), [Domain, 'is at least', Cut, 'percent strand']).
english(at_most(Domain, strand_percent, Cut), [Domain, 'is at most', Cut, 'percent strand']).
english(at_least(Domain, mean_helix_length, Cut),
        [Domain, 'has helices of at least', Cut, 'residues on average']).
english(at_most(Domain, mean_helix_length, Cut),
        [Domain, 'has helices of at most', Cut, 'residues on average']).
english(at_least(Domain, mean_strand_length, Cut),
        [Domain, 'has strands of at least', Cut, 'residues on average']).
english(at_most(Domain, mean_strand_length, Cut),
        [Domain, 'has strands of at most', Cut, 'residues on average']).
english(at_least(Domain, strand_strand, Cut), [Domain, 'has at least', Cut, 'strand-strand steps']).
english(at_most(Domain, strand_strand, Cut), [Domain, 'has at most', Cut, 'strand-strand steps']).
english(at_least(Domain, helix_helix, Cut), [Domain, 'has at least', Cut, 'helix-helix steps']).
english(at_most(Domain, helix_helix, Cut), [Domain, 'has at most', Cut, 'helix-helix steps']).
english(at_least(Domain, strand_helix_strand, Cut),
        [Domain, 'has at least', Cut, 'strand-helix-strand motifs']).
english(at_most(Domain, strand_helix_strand, Cut),
        [Domain, 'has at most', Cut, 'strand-helix-strand motifs']).
english(at_least(Domain, Name, Cut), [Domain, 'has at least', Cut, Name]).
english(at_most(Domain, Name, Cut), [Domain, 'has at most', Cut, Name]).
