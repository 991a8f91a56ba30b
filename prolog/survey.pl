:- module(ilp_survey, [declared_signatures/1, survey_examples/2, survey_background/2, survey_calls/4]).
:- set_module(base(system)).
:- use_module(library(apply), [include/3, maplist/2, maplist/3]).
:- use_module(library(lists), [last/2, member/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module(dialect).
:- use_module(examples).
:- use_module(guard).
:- use_module(intern).
:- use_module(modes).
:- use_module(notices).
:- use_module(source).

/** <module> The values that each argument takes, from which modes are inferred

A summary is [Name, Rows, Columns], with a column [Kind, Ids, Least, Most] for
each argument. Kind is `integer`, `number` or `symbol`, and Ids are those of
its distinct values. Least and Most bound integers.
*/

most_rows(200 000).

%!  declared_signatures(-Modes) is det.
%   [Role, Name, Types] for each mode, with '' for an argument that is not just a type.
declared_signatures(Modes) :-
    findall([Role, Name, Types],
            ( declared(mode(Role, _, Written), _), callable(Written),
              ( negation(Written, Atom) -> true ; Atom = Written ),
              Atom =.. [Name|Arguments],
              maplist(plain_type, Arguments, Types)
            ),
            Modes).

plain_type(Argument, Type) :-
    ( compound(Argument), Argument =.. [Sign, Type], atom(Type), memberchk(Sign, [+, -, #]) -> true ; Type = '' ).

%!  survey_examples(+Files, -Summaries) is det.
%   Of the examples read so far and those in Files. They are pooled and sorted, so that
%   their labels leave no trace.
survey_examples(Files, Summaries) :-
    findall(Atom, ( example(_, Atom) ; member(File, Files), file_atom(File, Atom) ), Found),
    include(ground, Found, Ground),
    sort(Ground, Atoms),
    findall(Name/Arity, ( member(Atom, Atoms), functor(Atom, Name, Arity) ), Indicators),
    sort(Indicators, Targets),
    findall(Summary,
            ( member(Name/Arity, Targets), functor(Goal, Name, Arity),
              findall(Goal, member(Goal, Atoms), Rows), summary(Rows, Summary)
            ),
            Summaries).

file_atom(File, Atom) :-
    with_source(File, In, file_terms(In, Terms)),
    member(Atom, Terms),
    compound(Atom),
    \+ ( functor(Atom, Name, _), memberchk(Name, [:-, ?-, ',', -->]) ).

file_terms(In, Terms) :-
    next_term(In, aleph, Term, _),
    ( Term == end_of_file -> Terms = [] ; Terms = [Term|More], file_terms(In, More) ).

%!  survey_background(+Files, -Found) is det.
%   [Name, Arity, IsInFiles, Summary] for each predicate of the task, in the order written.
%   Summary is `none` if the predicate does not list its answers.
survey_background(Files, Found) :-
    findall(Place-Name/Arity,
            ( current_predicate(user:Name/Arity), Arity > 0, \+ is_advice(Name/Arity),
              definition_place(Name/Arity, Place), Place = at(_, _, _),
              functor(Goal, Name, Arity),
              \+ ( member(Foreign, [imported_from(_), multifile]), predicate_property(user:Goal, Foreign) )
            ),
            Pairs),
    sort(Pairs, Sorted),
    findall([Name, Arity, IsInFiles, Summary],
            ( member(at(File, _, _)-Name/Arity, Sorted),
              ( member(Named, Files), same_file(Named, File) -> IsInFiles = true ; IsInFiles = false ),
              functor(Goal, Name, Arity),
              answers(Goal, user:Goal, Rows),
              summary(Rows, Summary)
            ),
            Found).

is_advice(Indicator) :-
    memberchk(Indicator, [prune/1, prune/2, english/2, term_expansion/2, goal_expansion/2, portray/1]).

%!  survey_calls(+Name, +Arity, +Ids, -Summary) is det.
%   Of the answers to calls that have one of these values as the first argument.
survey_calls(Name, Arity, Ids, Summary) :-
    functor(Goal, Name, Arity),
    arg(1, Goal, Value),
    answers(Goal, ( member(Id, Ids), id_term(Id, Value), user:Goal ), Rows),
    summary(Rows, Summary).

answers(Goal, Call, Rows) :-
    most_rows(Most),
    (   bounded(with_output_to(string(_), findall(Goal, limit(Most, Call), All)), 5 000 000, true),
        ground(All), acyclic_term(All)
    ->  sort(All, Rows)
    ;   Rows = []
    ).

summary([], none).
summary(Rows, [Name, Count, Columns]) :-
    Rows = [First|_],
    functor(First, Name, Arity),
    length(Rows, Count),
    findall(Column, ( between(1, Arity, Position), column(Rows, Position, Column) ), Columns).

column(Rows, Position, [Kind, '$ints'(Ids), Least, Most]) :-
    maplist(arg(Position), Rows, All),
    sort(All, Values),
    term_ids(Values, Ids, []),
    (   maplist(integer, Values)
    ->  Kind = integer, Values = [Least|_], last(Values, Most)
    ;   ( maplist(number, Values) -> Kind = number ; Kind = symbol ),
        Least = 0, Most = 0
    ).
