:- module(ilp_ace_settings, [read_ace_settings/1, stated/2, target/5, data_term/3]).
:- set_module(base(system)).
:- use_module(library(apply), [maplist/2, maplist/3]).
:- use_module(library(lists), [member/2, nth1/3]).
:- use_module(dialect).
:- use_module(notices).
:- use_module(source).

/** <module> ACE's `.s` file: its settings, and what it says is to be predicted */

:- dynamic stated/2, target/5.

%!  stated(?Declaration, ?Place) is nondet.
%   The facts that declare the language or the target, in the order given.

%!  target(-Form, -Query, -Keys, -Value, -Place) is semidet.
%   Form is `models` or `key`. Each solution of Query is a case; in the models form Query is
%   asked of each model, and may be one_of(Classes). Keys pairs the variables that identify a
%   case with their types. Value is value(Variable, Type), or `none` if there is only a key.

%!  read_ace_settings(+File) is det.
read_ace_settings(File) :-
    Operators = [op(950, xfy, :), op(200, fy, +-), op(200, fy, #)],
    maplist(present_operator, Operators, Before),
    setup_call_cleanup(maplist(set_operator, Operators),
                       with_source(File, In, forall(data_term(In, Term, Place), state(Term, Place))),
                       maplist(set_operator, Before)),
    once(stated_target(Form, Query, Keys, Value, At) ; default_target(File, Form, Query, Keys, Value, At)),
    assertz(target(Form, Query, Keys, Value, At)).

present_operator(op(_, Type, Name), op(Priority, Type, Name)) :-
    ( current_op(Priority, Type, user:Name) -> true ; Priority = 0 ).

set_operator(op(Priority, Type, Name)) :-
    op(Priority, Type, user:Name).

%!  data_term(+In, -Fact, -Place) is nondet.
%   Each fact of a file of which nothing is run.
data_term(In, Fact, at(File, Line, 0)) :-
    stream_property(In, file_name(File)),
    repeat,
    next_term(In, ace, Fact, Line),
    (   Fact == end_of_file
    ->  !, fail
    ;   callable(Fact), \+ program_term(Fact)
    ->  true
    ;   not_data(Fact, at(File, Line, 0)), fail
    ).

program_term((:- _)).
program_term((?- _)).
program_term((_ :- _)).
program_term((_ --> _)).
program_term((_ => _)).
program_term((_, _)).
program_term(_:_).
program_term([_|_]).

not_data(Term, Place) :-
    (   nonvar(Term), ( Term = (:- _) ; Term = (?- _) )
    ->  Place = at(File, _, _),
        notice(warning, 'directive-in-data', File, Place,
               'directives in this file are not run', 'move them to the `.bg` file')
    ;   brief(Term, Text),
        refuse('not-a-fact', Place, '`~w` is not a fact'-[Text],
               'end each fact with a full stop, and move rules to the `.bg` file')
    ).

state(Term, Place) :-
    functor(Term, Name, Arity),
    (   memberchk(Name/Arity, [ rmode/1, warmode/1, warmode_key/1, type/1, typed_language/1, predict/1,
                                euclid/2, lookahead/2, auto_lookahead/2, root/1, load/1,
                                to_be_discretized/2, to_be_discretized/3 ])
    ->  assertz(stated(Term, Place))
    ;   Term = classes(Classes), is_list(Classes), maplist(class_of(Label), Classes, Values)
    ->  Fact =.. [Label, -],
        assertz(stated(predict(Fact), Place)),
        declare_all([set(classes, Values)], Place)
    ;   Term =.. [_, Value], ground(Value)
    ->  declare_all([set(Name, Value)], Place)
    ;   notice(warning, 'unused-setting', Name/Arity, Place, '`~q` is not used'-[Name/Arity],
               'if rules need it, move it to the `.bg` file')
    ).

class_of(Label, Class, Value) :-
    compound(Class),
    compound_name_arguments(Class, Label, [Value]).

stated_target(Form, Query, Keys, value(Value, Type), Place) :-
    stated(predict(Written), Place),
    marked_goal(Written, Query, Marked),
    (   findall(Position, nth1(Position, Marked, (-)-_), [Only])
    ->  nth1(Only, Marked, _-(Value-Type))
    ;   refuse('bad-target', Place, '`predict` must mark exactly one argument with `-`',
               'write it as in `predict(active(+drug, -class)).`')
    ),
    inputs(Marked, Keys),
    ( Keys == [] -> Form = models ; Form = key ).
stated_target(models, Query, [], value(Value, _), Place) :-
    stated(euclid(Query, Value), Place),
    (   var(Value), compound(Query), Query \= (_, _), arg(_, Query, Argument), Argument == Value
    ->  true
    ;   refuse('bad-target', Place, '`euclid` must name one fact, and the variable in it to predict',
               'write it as in `euclid(activity(X), X).`')
    ).
stated_target(key, Query, Keys, none, Place) :-
    stated(warmode_key(Written), Place),
    marked_goal(Written, Query, Marked),
    maplist(marked_pair, Marked, Keys),
    Keys \== [].

default_target(File, models, one_of(Classes), [], value(_, _), at(File, 0, 0)) :-
    ( declared(set(classes, Classes), _), is_list(Classes), maplist(atom, Classes) -> true ; Classes = [pos, neg] ).

% Marked holds Sign-(Variable-Type) for each argument that has a sign.
marked_goal(Written, Goal, Marked) :-
    ( compound(Written) -> Written =.. [Name|Arguments] ; Name = none, Arguments = [] ),
    marked_arguments(Arguments, Plain, Marked),
    Goal =.. [Name|Plain].

marked_arguments([], [], []).
marked_arguments([Written|More], [Argument|Arguments], Marked) :-
    (   nonvar(Written), member(Sign, [+, -]), ( Written == Sign ; Written =.. [Sign, Type] )
    ->  Marked = [Sign-(Argument-Type)|Rest]
    ;   Argument = Written, Marked = Rest
    ),
    marked_arguments(More, Arguments, Rest).

inputs([], []).
inputs([Sign-Pair|Marked], Keys) :-
    ( Sign == (+) -> Keys = [Pair|More] ; Keys = More ),
    inputs(Marked, More).

marked_pair(_-Pair, Pair).
