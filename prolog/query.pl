:- module(ilp_query, [query_effects/4, query_answers/6, examples_named/3, fitting_modes/2, defined_names/1]).
:- set_module(base(system)).
:- use_module(library(apply), [exclude/3, foldl/5]).
:- use_module(library(lists), [append/3, member/2, nth1/4]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module(analyse).
:- use_module(examples).
:- use_module(guard).
:- use_module(modes).
:- use_module(notices).
:- use_module(prove).
:- use_module(source).

/** <module> What a user asks in a session: queries, and examples by name */

:- dynamic answer/1.

%!  query_effects(+Text, +File, +Codes, -Effects) is det.
%   Effects is `none` if, with the theory asserted, the query can only call harmless predicates.
query_effects(Text, File, Codes, Effects) :-
    read_query(Text, File, Goal, _),
    findall(Node, callee(Goal, user, Node), Nodes),
    with_theory(Codes, ( all_harmless(Nodes, []) -> Effects = none ; Effects = possible )).

read_query(Text, File, Goal, Names) :-
    setup_call_cleanup(open_string(Text, In),
                       ( set_stream(In, file_name(File)),
                         catch(read_term(In, Term, [module(user), variable_names(Names)]),
                               Error, unreadable(Error, In))
                       ),
                       close(In)),
    ( subsumes_term((?- _), Term) -> Term = (?- Goal) ; Goal = Term ).

all_harmless([], _).
all_harmless([Node|Nodes], Seen) :-
    (   memberchk(Node, Seen)
    ->  Queue = Nodes
    ;   Node = Module:Name/Arity
    ->  functor(Head, Name, Arity),
        findall(Callee, rule_callee(Module:Head, Callee), Callees),
        append(Callees, Nodes, Queue)
    ;   harmless(Node),
        Queue = Nodes
    ),
    ( Queue == Nodes -> all_harmless(Queue, Seen) ; all_harmless(Queue, [Node|Seen]) ).

% The goals that these call are judged by themselves. call/1 stands for an unknown goal.
harmless(Name/_) :-
    memberchk(Name, [ true, fail, false, !, ->, *->, \+, not, once, ignore, repeat, table, =>,
                      findall, forall, bagof, setof, aggregate_all, limit, distinct,
                      =, \=, ==, \==, @<, @>, @=<, @>=, =@=, \=@=, compare, dif,
                      is, <, >, =<, >=, =:=, =\=, succ, plus, between,
                      var, nonvar, atom, number, integer, float, atomic, compound, ground, is_list,
                      functor, arg, =.., copy_term, clause, length, memberchk, sort, msort, keysort,
                      atom_chars, atom_codes, atom_concat, atom_length, atom_number, sub_atom,
                      atomic_list_concat, name, nb_current, write, writeq, writeln, nl
                    ]),
    !.
harmless(Name/Arity) :-
    functor(Head, Name, Arity),
    predicate_property(user:Head, implementation_module(Library)),
    memberchk(Library, [lists, apply, pairs, ordsets]).

%!  query_answers(+Text, +File, +Codes, +Ids, +Most, -Outcome) is det.
%   Outcome is [Answers, End, Error], where End is `exhausted`, `stopped` or `raised`.
%   The theory has the depth bound under which it proves the examples Ids.
query_answers(Text, File, Codes, Ids, Most, [Answers, End, Message]) :-
    read_query(Text, File, Goal, Names),
    findall(Id-Atom, ( member(Id, Ids), example(Id, Atom) ), Examples),
    retractall(answer(_)),
    Each = forall(limit(Most, user:Goal), ( bindings(Names, Shown), assertz(answer(Shown)) )),
    Query = with_final_theory(Codes, Examples, ( watching_depth(Each, CutOff), report_depth(CutOff) )),
    catch(catch(Query, ilp(Why), Error = ilp(Why)), Ball, Error = Ball),  % a catch-all passes ours on
    ending(Error, End, Message),
    findall(Answer, retract(answer(Answer)), Answers).

ending(Error, exhausted, '') :-
    var(Error),
    !.
ending(ilp(interrupted), stopped, '') :-
    !.
ending(ilp(halted), raised, 'it called `halt` or `abort`') :-
    !.
ending(Error, raised, Text) :-
    (   Error = error(Formal, _), nonvar(Formal)
    ->  message_text(Error, Text)
    ;   brief(Error, Ball), format(atom(Text), 'it threw `~w`', [Ball])
    ).

% As at the top level, a free variable and one whose name starts with `_` are not shown.
bindings(Names, Shown) :-
    copy_term_nat(Names, Plain),
    term_variables(Plain, Variables),
    foldl(variable_name(Plain), Variables, Labels, 1, _),
    exclude(is_hidden(Labels), Plain, Bound),
    Options = [ quoted(true), spacing(next_argument), priority(699), max_depth(50), cycles(true),
                variable_names(Labels), module(user) ],
    findall([Name, Text], ( member(Name = Value, Bound), format(atom(Text), '~W', [Value, Options]) ), Shown).

variable_name(Names, Variable, Name = Variable, Number, Next) :-
    (   member(Name = Value, Names), Value == Variable
    ->  Next = Number
    ;   atom_concat('_G', Number, Name), Next is Number + 1
    ).

is_hidden(Labels, Name = _) :-
    ( sub_atom(Name, 0, _, _, '_') -> true ; memberchk(Name = _, Labels) ).

%!  examples_named(+Text, +Dependent, -Ids) is det.
%   The examples that are this atom, or have it as their only argument besides a class.
examples_named(Text, Dependent, Ids) :-
    atom_string(Name, Text),
    ( catch(term_string(Term, Text, [module(user)]), error(_, _), fail) -> Keys = [Term, Name] ; Keys = [Name] ),
    findall(Id, ( member(Key, Keys), example(Id, Atom), is_named(Atom, Dependent, Key) ), Ids).

is_named(Atom, Dependent, Key) :-
    Atom =.. [Name|Arguments],
    (   Dependent > 0
    ->  nth1(Dependent, Arguments, _, Others), nth1(Dependent, Open, _, Others)
    ;   Others = Arguments, Open = Arguments
    ),
    Classless =.. [Name|Open],
    ( Key =@= Atom ; Key =@= Classless ; nonvar(Key), Others =@= [Key] ),
    !.

%!  fitting_modes(+Id, -Modes) is det.
fitting_modes(Id, Modes) :-
    example(Id, Atom),
    findall(Mode, ( mode(Mode, Template, _, _), template(Template, _, Atom) ), Modes).

%!  defined_names(-Names) is det.
%   Of the predicates that the task defines or declares, as they are typed.
defined_names(Names) :-
    findall(Text,
            ( ( ilp_notices:defined_at(Name, _, _) ; mode(_, Template, _, _), template(Template, _, Goal),
                                                     goal_indicator(Goal, Name/_) ),
              format(atom(Text), '~q', [Name])
            ),
            Found),
    sort(Found, Names).
