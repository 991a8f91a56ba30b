:- module(ilp_terms, [text_terms/3]).
:- set_module(base(system)).
:- use_module(source).

/** <module> Data that comes as Prolog facts, but is no part of a task */

%!  text_terms(+Text, +File, -Terms) is det.
%   [Line, Term] for each term of the text of File. Nothing is run, not even a directive.
text_terms(Text, File, Terms) :-
    with_text(Text, File, In, terms(In, Terms)).

terms(In, Terms) :-
    next_term(In, aleph, Term, Line),
    ( Term == end_of_file -> Terms = [] ; Terms = [[Line, Term]|More], terms(In, More) ).
