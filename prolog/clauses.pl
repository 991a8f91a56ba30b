:- module(ilp_clauses,
          [ decode_clause/3, decode_literals/4, encode_clause/2, clause_goals/2, encode_goal/3,
            numbered_goal/3, variable_number/3, conjunction/2, clause_texts/2, binding/3, short_text/3, preamble/2
          ]).
:- set_module(base(system)).
:- use_module(library(apply), [foldl/4, foldl/5, maplist/3]).
:- use_module(library(lists), [list_to_set/2, member/2, nth0/3]).
:- use_module(analyse).
:- use_module(dialect).
:- use_module(examples).
:- use_module(intern).
:- use_module(modes).

/** <module> Clauses between their code, their term and their text

The code of a clause is a list of literals, head first. A literal is a template
and its arguments: a variable's number, or the complement of a constant's id.
*/

%!  decode_clause(+Code, -Head, -Body) is det.
decode_clause(Code, Head, Body) :-
    decode_literals(Code, [Head|Goals], [], _),
    conjunction(Goals, Body).

%!  decode_literals(+Code, -Goals, +Known, -Variables) is det.
%   Variables extends Known, a list of Number-Variable.
decode_literals([], [], Variables, Variables).
decode_literals([[Template|Arguments]|Code], [Goal|Goals], Known, Variables) :-
    template(Template, Slots, Goal),
    foldl(decode_argument, Arguments, Slots, Known, Known1),
    decode_literals(Code, Goals, Known1, Variables).

decode_argument(Argument, Slot, Known, Variables) :-
    (   Argument < 0
    ->  Id is \ Argument, id_term(Id, Slot), Variables = Known
    ;   memberchk(Argument-Slot, Known)
    ->  Variables = Known
    ;   Variables = [Argument-Slot|Known]
    ).

%!  conjunction(+Goals, -Body) is det.
conjunction([], true).
conjunction([Goal|Goals], Body) :-
    (   Goals == []
    ->  Body = Goal
    ;   Body = (Goal, Rest),
        conjunction(Goals, Rest)
    ).

%!  encode_clause(+Clause, -Code) is det.
%   Each variable of a goal becomes a slot; all else stays in its template.
encode_clause(Clause, Code) :-
    clause_goals(Clause, Goals),
    term_variables(Goals, Variables),
    maplist(encode_goal(Variables), Goals, Code).

%!  clause_goals(+Clause, -Goals) is det.
%   The head, and then the body's goals.
clause_goals(Clause, [Head|Goals]) :-
    ( Clause = (Head :- Body) -> true ; Head = Clause, Body = true ),
    phrase(goals(Body), Goals).

goals(Body) -->
    (   { var(Body) } -> [call(Body)]
    ;   { Body == true } -> []
    ;   { Body = (First, Rest) } -> goals(First), goals(Rest)
    ;   [Body]
    ).

encode_goal(Variables, Goal, [Template|Numbers]) :-
    own_template(Goal, Slots, Template),
    maplist(variable_number(Variables), Slots, Numbers).

% Each use of a variable is a slot, so that one which only this goal repeats is not taken for `_`.
own_template(Goal, Slots, Template) :-
    phrase(uses(Goal), Slots),
    template_id(Slots, Goal, Template).

uses(Term) -->
    (   { var(Term) } -> [Term]
    ;   { ground(Term) } -> []
    ;   { compound_name_arguments(Term, _, Arguments) }, foldl(uses, Arguments)
    ).

%!  numbered_goal(+Variables, +Goal, -Literal) is det.
%   As encode_goal/3, where Variables is a list of Number-Variable.
numbered_goal(Variables, Goal, [Template|Numbers]) :-
    own_template(Goal, Slots, Template),
    maplist(number_of(Variables), Slots, Numbers).

number_of(Variables, Slot, Number) :-
    member(Number-Variable, Variables),
    Variable == Slot,
    !.

variable_number(Variables, Variable, Number) :-
    nth0(Number, Variables, Other),
    Other == Variable,
    !.

%!  clause_texts(+Named, -Texts) is det.
%   Named holds Code-Names, where Names pairs each variable's number with its
%   name. Each text is the list of a clause's literals, head first.
clause_texts(Named, Texts) :-
    maplist(literal_texts, Named, Texts).

literal_texts([Code, Names], Texts) :-
    decode_literals(Code, Goals, [], Variables),
    maplist(binding(Variables), Names, Bindings),
    maplist(literal_text([], Bindings), Goals, Texts).

%!  binding(+Variables, +NumberAndName, -Binding) is det.
binding(Variables, [Number, Name], Name = Variable) :-
    memberchk(Number-Variable, Variables).

%!  short_text(+Bindings, +Term, -Text) is det.
%   Term as it is in a clause's text, with deep parts and the ends of long lists left out.
short_text(Bindings, Term, Text) :-
    literal_text([max_depth(14), cycles(true)], Bindings, Term, Text).

literal_text(Extra, Bindings, Goal, Text) :-
    term_variables(Goal, Variables),
    foldl(anonymous, Variables, Bindings, Names),
    Options = [quoted(true), spacing(next_argument), variable_names(Names), module(user)|Extra],
    (   compound(Goal), Goal =.. [Name, Left, Right], current_op(700, xfx, user:Name)
    ->  format(atom(Text), '~W ~q ~W', [Left, [priority(699)|Options], Name, Right, [priority(699)|Options]])
    ;   format(atom(Text), '~W', [Goal, [priority(999)|Options]])
    ).

anonymous(Variable, Names, All) :-
    ( member(_ = Named, Names), Named == Variable -> All = Names ; All = ['_' = Variable|Names] ).

%!  preamble(+Codes, -Directives) is det.
%   What a file of these clauses needs, to load in plain SWI-Prolog beside the background.
preamble(Codes, Directives) :-
    findall(Text,
            ( needed(Codes, Directive),
              format(atom(Text), ':- ~W.', [Directive, [quoted(true), spacing(next_argument), module(system)]])
            ),
            Texts),
    list_to_set(Texts, Directives).

needed(Codes, op(Priority, Type, Name)) :-
    member(Code, Codes),
    decode_literals(Code, Goals, [], _),
    sub_term(Term, Goals),
    callable(Term),
    functor(Term, Name, _),
    current_op(Priority, Type, user:Name),
    \+ current_op(Priority, Type, system:Name).
needed(_, dynamic(Indicator)) :-
    undefined(Indicator).
needed(Codes, dynamic(Name/Arity)) :-  % a target without rules must fail, not raise
    declared(mode(head, _, Mode), _),
    functor(Mode, Name, Arity),
    functor(Head, Name, Arity),
    \+ current_predicate(system:Name/Arity),
    \+ \+ example(_, Head),
    \+ ( member([[Template|_]|_], Codes), template(Template, _, Head) ),
    predicate_property(user:Head, number_of_clauses(0)).
needed(Codes, Directive) :-
    member([[Template|_]|_], Codes),
    template(Template, _, Atom),
    functor(Atom, Name, Arity),
    functor(Head, Name, Arity),
    (   current_predicate(system:Name/Arity),
        term_variables(Head, Arguments),
        maplist(=(any), Arguments),
        Directive = redefine_system_predicate(Head)
    ;   Directive = multifile(Name/Arity)
    ;   predicate_property(user:Head, tabled),
        Directive = table(Name/Arity)
    ).
