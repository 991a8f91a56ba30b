:- use_module(library(plunit)).
:- use_module(intern).

:- begin_tests(intern).

test(lookalikes_differ, Count == 6) :-
    term_ids([1, 1.0, '1', "1", 0.0, -0.0], Ids, []),
    sort(Ids, Distinct),
    length(Distinct, Count).
test(an_id_gives_its_term, Term == f([a], "b")) :-
    term_id(f([a], "b"), Id),
    id_term(Id, Term).
test(only_exact_numbers_are_tagged, Kinds == [1, 2, 0, 0]) :-
    Huge is 1 << 60,
    term_ids([7, 7.5, Huge, seven], Ids, []),
    findall(Kind, ( member(Id, Ids), Kind is Id /\ 3 ), Kinds).

:- end_tests(intern).
