% Every domain has coordinates, so domains.pl also has these facts, in both directions.
%
%   contact(Element, Other)           at least 3 pairs of their alpha carbons are within 8 angstroms
%   paired(Strand, Other, Direction)  at least 2 pairs are within 5.5; parallel or antiparallel

:- modeb(*, contact(+element, +element)).
:- modeb(*, paired(+element, +element, #direction)).
:- modeb(*, touches(+element, #offset)).
:- modeb(*, pairs_with(+element, #offset, #direction)).
:- determination(fold/2, contact/2).
:- determination(fold/2, paired/3).
:- determination(fold/2, touches/2).
:- determination(fold/2, pairs_with/3).

% The other element is so many places further along the chain; before it, if that is negative.
touches(Element, Offset) :- contact(Element, Other), offset(Element, Other, Offset).
pairs_with(Strand, Offset, Direction) :- paired(Strand, Other, Direction), offset(Strand, Other, Offset).

offset(Element, Other, Offset) :-
    element(_, Element, Here, _),
    element(_, Other, There, _),
    Offset is There - Here.

english(contact(Element, Other), [Element, touches, Other]).
english(paired(Strand, Other, Direction), [Strand, lies, Direction, to, Other]).
english(touches(Element, Offset), [Element, 'touches the element at offset', Offset]).
english(pairs_with(Strand, Offset, Direction),
        [Strand, lies, Direction, 'to the strand at offset', Offset]).
