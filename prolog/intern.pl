:- module(ilp_intern, [term_id/2, id_term/2, term_ids/2, term_ids/3, id_terms/2, number_count/1,
                       numbers_from/2, interning/3, forget_ids/0, ids_hash/1, save_ids/2, restore_ids/2]).
:- set_module(base(system)).
:- use_module(source).

/** <module> Terms as integers

An id is 4 * Serial + Kind. Kind is 1 for an integer and 2 for a float that a
double compares faithfully, and 0 for any other term. Numbers have serials of
their own, so that the kernels can keep their values in a dense array.
*/

:- dynamic id_term/2, ids/1.
:- trie_new(Trie), assertz(ids(Trie)).

%!  forget_ids is det.
forget_ids :-
    retract(ids(Old)),
    trie_destroy(Old),
    retractall(id_term(_, _)),
    set_flag(ilp_numbers, 0),
    set_flag(ilp_terms, 0),
    trie_new(New),
    assertz(ids(New)).

%!  ids_hash(-Hash) is det.
ids_hash(Hash) :-
    findall(Id-Term, id_term(Id, Term), Pairs),
    variant_sha1(Pairs, Hash).

%!  save_ids(+File, -IsSaved) is det.
save_ids(File, IsSaved) :-
    get_flag(ilp_numbers, Numbers),
    get_flag(ilp_terms, Terms),
    catch(( as_ourselves(open(File, write, Out, [type(binary)])),
            forall(findnsols(20 000, id_term(Id, Term), id_term(Id, Term), Some), fast_write(Out, Some)),
            fast_write(Out, Numbers-Terms),
            close(Out),
            IsSaved = true
          ),
          error(_, _), IsSaved = false).

%!  restore_ids(+File, -IsRestored) is det.
restore_ids(File, IsRestored) :-
    (   catch(as_ourselves(open(File, read, In, [type(binary)])), error(_, _), fail)
    ->  forget_ids,
        ids(Trie),
        sig_atomic(( once(( repeat, fast_read(In, Some), \+ restore_each(Some, Trie) )),
                     close(In),
                     Some = Numbers-Terms,
                     set_flag(ilp_numbers, Numbers),
                     set_flag(ilp_terms, Terms)
                   )),
        IsRestored = true
    ;   IsRestored = false
    ).

restore_each([], _).
restore_each([Fact|Facts], Trie) :-
    Fact = id_term(Id, Term),
    trie_insert(Trie, Term, Id),
    assertz(Fact),
    restore_each(Facts, Trie).

%!  term_id(+Term, -Id) is det.
%   Variants share an id. 1, 1.0, '1' and "1" do not.
term_id(Term, Id) :-
    ids(Trie),
    (   trie_lookup(Trie, Term, Known)
    ->  Id = Known
    ;   new_id(Trie, Term, Id)
    ).

%!  term_ids(+Terms, -Ids) is det.
%!  term_ids(+Terms, -Ids, ?Tail) is det.
term_ids(Terms, Ids) :- term_ids(Terms, Ids, []).

term_ids([], Tail, Tail).
term_ids([Term|Terms], [Id|Ids], Tail) :-
    term_id(Term, Id),
    term_ids(Terms, Ids, Tail).

%!  interning(+Terms, -Ids, -Goal) is det.
%   Goal does what term_ids/3 would, once the terms are bound.
interning([], [], true).
interning([Term|Terms], [Id|Ids], (( trie_lookup(Trie, Term, Id) -> true ; ilp_intern:new_id(Trie, Term, Id) ), Rest)) :-
    ids(Trie),
    interning(Terms, Ids, Rest).

%!  id_terms(+Ids, -Terms) is det.
id_terms([], []).
id_terms([Id|Ids], [Term|Terms]) :-
    id_term(Id, Term),
    id_terms(Ids, Terms).

new_id(Trie, Term, Id) :-
    (   number_kind(Term, Kind)
    ->  Counter = ilp_numbers
    ;   Counter = ilp_terms, Kind = 0
    ),
    sig_atomic(register(Trie, Counter, Kind, Term, Id)).

register(Trie, Counter, Kind, Term, Id) :-
    get_flag(Counter, Serial),
    Id is 4 * Serial + Kind,
    trie_insert(Trie, Term, Id),
    assertz(id_term(Id, Term)),
    Next is Serial + 1,
    set_flag(Counter, Next).

number_kind(Term, 1) :-
    integer(Term),
    abs(Term) < 1 << 53.
number_kind(Term, 2) :-
    float(Term),
    Term \== -0.0,
    float_class(Term, Class),
    Class \== nan.

%!  number_count(-Count) is det.
number_count(Count) :-
    get_flag(ilp_numbers, Count).

%!  numbers_from(+Serial, -Numbers) is det.
numbers_from(From, Numbers) :-
    number_count(Count),
    Last is Count - 1,
    findall(Number, ( between(From, Last, Serial), serial_number(Serial, Number) ), Numbers).

serial_number(Serial, Number) :-
    between(1, 2, Kind),
    Id is 4 * Serial + Kind,
    id_term(Id, Number),
    !.
