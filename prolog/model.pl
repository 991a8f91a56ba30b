:- module(ilp_model, [read_model/3, model_entries/5, conclusions/3]).
:- set_module(base(system)).
:- use_module(library(apply), [foldl/5, include/3, maplist/2, maplist/3]).
:- use_module(library(lists), [member/2, same_length/2]).
:- use_module(clauses).
:- use_module(modes).
:- use_module(notices).
:- use_module(examples).
:- use_module(theory).

/** <module> Models as text

A model's file holds ilp_model/3, ilp_classes/1, its ilp_query/2 clauses and its ilp_rule/2
facts; and may have ilp_similarity/3, ilp_axis/1 and ilp_prototype/3. The other clauses, which let plain SWI-Prolog run it, are not read.
*/

%!  read_model(+Text, +File, -Model) is det.
%   Model is [Method, Link, Base, Queries, Rules, Similarity], with Queries as from read_theory/3.
read_model(Text, File, [Method, Link, Base, Queries, Rules, Similarity]) :-
    theory_terms(Text, File, Terms),
    (   member(ilp_model(Method, Link, Base)-_, Terms),
        atom(Method), atom(Link), memberchk(Link, [mean, sum, softmax]), Base = [_|_], outputs(Base)
    ->  true
    ;   damaged(at(File, 1, 0), 'its `ilp_model` fact is damaged')
    ),
    include(is_query, Terms, Numbered),
    foldl(unnumbered, Numbered, Clauses, 1, Next),
    coded_clauses(Clauses, Queries),
    maplist(check_term(Base, Next), Terms),
    findall([Conditions, Outputs], member(ilp_rule(Conditions, Outputs)-_, Terms), Rules),
    similarity(Terms, Similarity).

% Python checks its shape, which takes it far less time.
similarity(Terms, Similarity) :-
    (   member(ilp_similarity(Share, Scales, Parents)-Place, Terms)
    ->  findall(Rungs, member(ilp_axis(Rungs)-_, Terms), Axes),
        findall([Layer, Centre, Outputs], member(ilp_prototype(Layer, Centre, Outputs)-_, Terms), Prototypes),
        (   outputs([Share|Scales]), whole([Parents, Axes, Prototypes])
        ->  Similarity = [Share, Scales, '$ints'([Parents, Axes, Prototypes])]
        ;   damaged(Place, 'its axes and prototypes need lists of whole numbers')
        )
    ;   Similarity = []
    ).

whole(List) :-
    is_list(List),
    \+ ( member(Each, List), \+ integer(Each), \+ whole(Each) ).

outputs(Numbers) :-
    is_list(Numbers),
    forall(member(Each, Numbers), ( ( float(Each) ; integer(Each) ), abs(Each) < 1.0e300 )).

is_query(Term-_) :-
    clause_goals(Term, [ilp_query(_, _)|_]).

unnumbered(Term-Place, (Head :- Body)-Place, Number, Next) :-
    clause_goals(Term, [ilp_query(Own, Head)|Goals]),
    conjunction(Goals, Body),
    ( Own == Number -> Next is Number + 1 ; damaged(Place, 'its queries are not numbered in order') ).

check_term(Base, Limit, Term-Place) :-
    clause_goals(Term, Goals),
    (   Goals = [ilp_rule(Conditions, Outputs)|Body]
    ->  (   Body == [], is_list(Conditions), outputs(Outputs), same_length(Outputs, Base),
            forall(member(Each, Conditions), ( integer(Each), Each =\= 0, abs(Each) < Limit ))
        ->  true
        ;   damaged(Place, 'this rule needs a list of its queries\' numbers, and a number for each output')
        )
    ;   member(Goal, Goals), callable(Goal), functor(Goal, Name, _), sub_atom(Name, 0, _, _, ilp_)
    ->  true
    ;   damaged(Place, 'this clause is not one of its queries or rules')
    ).

damaged(Place, Cause) :-
    refuse('theory-format', Place, 'cannot read this model: ~w'-[Cause], 'restore it, or learn again').

%!  model_entries(+Templates, +Dependent, +Kind, +Classes, -Texts) is det.
%   For each predicate of these heads, the literals of a clause that defines it by the model.
model_entries(Templates, Dependent, Kind, Classes, Texts) :-
    findall(Name/Arity,
            ( member(Each, Templates), template(Each, _, Atom), functor(Atom, Name, Arity) ),
            Found),
    sort(Found, Targets),
    maplist(entry(Dependent, Kind, Classes), Targets, Texts).

entry(Dependent, Kind, Classes, Name/Arity, Texts) :-
    ( Kind == class -> Classes = [First|_] ; First = (?) ),
    functor(Head, Name, Arity),
    (   Dependent > 0
    ->  arg(Dependent, Head, Class), with_argument(Head, Dependent, First, Example)
    ;   Example = Head, Class = positive
    ),
    numbervars(Head, 0, _),
    answering(Kind, Example, Class, Goal),
    maplist(written, [Head, Goal], Texts).

answering(class, Example, Class, ilp_class(Example, Class)).
answering(number, Example, Value, ilp_outputs(Example, [Value])).
answering(hierarchy, Example, Classes, ilp_likely(Example, Classes)).

written(Goal, Text) :-
    format(atom(Text), '~W',
           [Goal, [quoted(true), numbervars(true), spacing(next_argument), priority(999), module(system)]]).

%!  conclusions(+Pairs, +Dependent, -Codes) is det.
%   For each [Head, Class], the code of the head with that class, in a template of its own.
conclusions(Pairs, Dependent, Codes) :-
    maplist(conclusion(Dependent), Pairs, Codes).

conclusion(Dependent, [Head, Class], Coded) :-
    decode_literals([Head], [Atom], [], Variables),
    with_argument(Atom, Dependent, Class, Concluded),
    numbered_goal(Variables, Concluded, Coded).
