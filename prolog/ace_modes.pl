:- module(ilp_ace_modes, [declare_ace_modes/1, ace_bias/1]).
:- set_module(base(system)).
:- use_module(library(apply), [foldl/4, include/3, maplist/2, maplist/3]).
:- use_module(library(lists), [append/3, member/2, nth0/3, select/3]).
:- use_module(library(occurs), [occurrences_of_var/3, sub_var/2]).
:- use_module(library(prolog_code), [comma_list/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module(ace_cases).
:- use_module(ace_constants).
:- use_module(ace_settings).
:- use_module(ace_slots).
:- use_module(dialect).
:- use_module(notices).

/** <module> ACE's language declarations as modes

`+-V` gives two modes, and a polymorphic type one for each type that a query can hold.
What a mode cannot say is kept for ace_bias/1.
*/

:- dynamic made/5, usable_type/1, follows/3, opens/2, root_literal/2, differs/1.

% made(Id, Goal, Slots, Source, Limit): Source generates its constants, or is `none`.
% Limit is [Family, MostUses].

most_modes(5000).

%!  declare_ace_modes(-Dependent) is det.
%   Dependent is the number of the head's argument that is to be predicted, or 0.
declare_ace_modes(Dependent) :-
    findall(Written-Place, ( stated(Fact, Place), ( Fact = rmode(Written) ; Fact = warmode(Written) ) ), Rmodes),
    findall(Shape, ( nth0(Family, Rmodes, Written-Place), rmode_shape(Written, Family, Place, Shape) ), Shapes),
    declare_head(Shapes, Keys, Dependent),
    forall(( member(shape(_, Slots, _, _, _), Shapes), member(slot(_, Sign, Type), Slots), \+ is_constant(Sign) ),
           add_type(Type)),
    declare_root(Keys),
    forall(member(Shape, Shapes), declare_shape(Shape, _)),
    declare_lookaheads(0),
    forall(( made(_, _, Slots, _, _), member(slot(_, \, Type), Slots) ), declare_differs(Type)),
    forall(( made(Id, Goal, Slots, Source, _), Source \== none ), add_generator(Id, Keys, Goal, Slots, Source)),
    add_discretized(Keys).

add_type(Type) :-
    ( ground(Type), \+ usable_type(Type) -> assertz(usable_type(Type)) ; true ).

is_constant(Sign) :-
    \+ memberchk(Sign, [+, -, +-, \]).

rmode_shape(Written, Family, Place, Shape) :-
    (   nonvar(Written), Written = Most:Test
    ->  (   integer(Most), Most >= 0
        ->  true
        ;   refuse('bad-mode', Place, 'a cap must be a whole number', 'write it as in `rmode(5: triangle(+-S)).`')
        )
    ;   Most = none, Test = Written
    ),
    shape(Test, [], [Family, Most], Place, Shape).

shape(Written, Known, Limit, Place, shape(Goal, Slots, Source, Limit, Place)) :-
    generated(Written, Place, Test, Generated, Generator),
    append(Generated, Known, Given),
    slotted(Test, Given, Place, Goal, Slots),
    (   member(slot(_, Sign, _), Slots), ( Sign = listed(_) ; Sign == generated )
    ->  Source = Generator
    ;   Source = none
    ),
    (   typed(Goal, Slots, Undeclared)
    *-> forall(member(Literal, Undeclared), untyped(Literal, Slots, Place))
    ;   refuse('bad-mode', Place, 'no `type` declarations fit this', 'give each variable one type')
    ).

untyped(Literal, Slots, Place) :-
    (   member(slot(Variable, Sign, Type), Slots), var(Type), \+ is_constant(Sign), sub_var(Variable, Literal),
        \+ predicate_property(system:Literal, defined)
    ->  functor(Literal, Name, _),
        notice(warning, 'no-type', Name, Place, '`~q` has no `type`, so it takes variables of any type'-[Name],
               'declare it, as in `type(bond(molecule, atom, atom)).`')
    ;   true
    ).

% A key whose type is not declared has that of the first input of the first mode.
declare_head(Shapes, Keys, Dependent) :-
    head(Head, Keys, Value),
    target(Form, Query, Written, _, Place),
    maplist(key_slot, Keys, KeySlots),
    (   Value = value(Variable, Type)
    ->  Slots = [slot(Variable, #, Type)|KeySlots],
        once(( arg(Dependent, Head, Argument), Argument == Variable ))
    ;   Slots = KeySlots, Dependent = 0
    ),
    ( Form == key -> Written = Keys, Typed = Query ; Typed = Head ),
    ignore(typed(Typed, Slots, _)),
    ( member(shape(_, Own, _, _, _), Shapes), member(slot(_, +, First), Own), ground(First) -> true ; First = '_' ),
    ( var(Type) -> Type = class ; true ),
    term_variables(Keys, Open),
    maplist(default_type(Keys, First), Open),
    (   ( is_typed ; Form == models )
    ->  Final = Slots
    ;   maplist(of_any_type, Slots, Final)
    ),
    forall(member(slot(_, +, Each), Final), add_type(Each)),
    ( is_typed -> true ; add_type('_') ),
    marked(Head, Final, Atom),
    declare_all([modeh(1, Atom)], Place).

key_slot(Key-Type, slot(Key, +, Type)).

default_type(Keys, Default, Variable) :-
    ( member(_-Type, Keys), Type == Variable -> Variable = Default ; true ).

of_any_type(slot(Variable, Sign, Type), slot(Variable, Sign, Any)) :-
    ( Sign == (+) -> Any = '_' ; Any = Type ).

% The goal as prolog/modes.pl reads a mode.
marked(Goal, Slots, Atom) :-
    copy_term(Goal-Slots, Atom-Own),
    maplist(mark(Atom), Own, Marks),
    maplist(bind_mark, Own, Marks).

mark(Goal, slot(Variable, Sign, Type), Mark) :-
    ( is_constant(Sign) -> Signed = #(Type) ; Sign == (+) -> Signed = +Type ; Signed = -Type ),
    ( occurrences_of_var(Variable, Goal, 1) -> Mark = Signed ; Mark = '$repeated'(_, Signed) ).

bind_mark(slot(Mark, _, _), Mark).

% Ids numbers the modes that the shape stands for.
declare_shape(shape(Goal, Open, Source, Limit, Place), Ids) :-
    most_modes(Most),
    succ(Most, TooMany),
    findall(made(Goal, Slots, Source), limit(TooMany, maplist(settled, Open, Slots)), Choices),
    (   length(Choices, TooMany)
    ->  refuse('bad-mode', Place, 'this stands for more than ~D modes'-[Most],
               'declare its types, or write `+` or `-` for some of its `+-`')
    ;   maplist(declare_mode(Limit, Place), Choices, Ids)
    ).

settled(slot(Variable, Sign, Type), slot(Variable, One, Type)) :-
    ( Sign == (+-) -> member(One, [+, -]) ; One = Sign ),
    (   ground(Type) -> true
    ;   \+ is_typed -> Type = '_'
    ;   is_constant(Sign) -> true
    ;   usable_type(Type)
    ).

declare_mode(Limit, Place, made(Goal, Slots, Source), Id) :-
    maplist(named_type, Slots),
    (   Limit = [_, 0], made(Id, Goal0, Slots0, Source0, Limit), Goal0-Slots0-Source0 =@= Goal-Slots-Source
    ->  true
    ;   flag(ilp_ace_modes, Count, Count + 1),
        succ(Count, Id),  % the head is mode 0
        assertz(made(Id, Goal, Slots, Source, Limit)),
        marked(Goal, Slots, Atom),
        declare_all([modeb(*, Atom)], Place)
    ).

named_type(slot(_, _, Type)) :-
    term_variables(Type, Open),
    maplist(=(constant), Open).

% The root's variables are numbered as in a clause: the head's first.
declare_root(Keys) :-
    (   stated(root(Written), Place)
    ->  head(Head, Own, Value),
        copy_term(Keys, Own),
        slotted(Written, [], Place, Goal, Slots),
        ignore(typed(Goal, Slots, _)),
        comma_list(Goal, All),
        ( select(Literal, All, Literals), Literal = Head -> true ; Literals = All, bind_keys(Slots, [], Own) ),
        (   Value = value(Label, _), sub_var(Label, Literals)
        ->  refuse('bad-mode', Place, 'the root query reads what is to be predicted', 'remove that literal')
        ;   true
        ),
        term_variables(Head-Literals, Numbered),
        foldl(declare_root_literal(Slots, Numbered, Place), Literals, Head, _)
    ;   true
    ).

declare_root_literal(All, Numbered, Place, Literal, Before, Before-Literal) :-
    term_variables(Literal, Variables),
    maplist(root_slot(All, Before), Variables, Slots),
    declare_mode([-1, 0], Place, made(Literal, Slots, none), Id),
    maplist(position(Numbered), Variables, Numbers),
    assertz(root_literal(Id, Numbers)).

root_slot(All, Before, Variable, slot(Variable, Sign, Type)) :-
    once(( member(slot(Other, _, Type), All), Other == Variable )),
    ( var(Type) -> Type = '_' ; true ),
    add_type(Type),
    ( sub_var(Variable, Before) -> Sign = (+) ; Sign = (-) ).

position(Variables, Variable, Position) :-
    ( nth0(Position, Variables, Other), Other == Variable -> true ; Position = -1 ).

% A mode that a lookahead adds may have lookaheads in turn.
declare_lookaheads(Done) :-
    succ(Done, Id),
    (   made(Id, Goal, Slots, _, _)
    ->  term_variables(Goal, Variables),
        forall(( stated(lookahead(First, Then), Place), matches(First, Goal) ),
               declare_lookahead(Id, Variables, Slots, Then, Place)),
        forall(( stated(auto_lookahead(First, Listed), _), matches(First, Goal),
                 nth0(Slot, Variables, Variable), var(Variable), sub_var(Variable, Listed) ),
               assertz(opens(Id, Slot))),
        declare_lookaheads(Id)
    ;   true
    ).

matches(Written, Goal) :-
    callable(Written),
    in_form(_, Written, Pattern),
    once(( Pattern = Goal ; literal(Goal, Pattern) )).

declare_lookahead(First, Variables, FirstSlots, Then, Place) :-
    include(is_open, FirstSlots, Open),
    maplist(as_input, Open, Known),
    forall(shape(Then, Known, [-1, 0], Place, Shape),
           ( Shape = shape(_, Slots, _, _, _),
             findall(At, ( member(slot(Variable, _, _), Slots), position(Variables, Variable, At) ), Shared),
             declare_shape(Shape, Ids),
             forall(member(Id, Ids), assertz(follows(First, Id, Shared)))
           )).

is_open(slot(Variable, _, _)) :-
    var(Variable).

as_input(slot(Variable, _, Type), slot(Variable, +, Type)).

declare_differs(Type) :-
    target(_, _, _, _, Place),
    declare_mode([-1, 0], Place, made(A \== B, [slot(A, +, Type), slot(B, +, Type)], none), Id),
    assertz(differs(Id)).

%!  ace_bias(-Bias) is det.
%   Bias is [Modes, Lookaheads, Opened, Root, Differs], in modes' numbers and slots' positions.
ace_bias([Modes, Lookaheads, Opened, Root, Differs]) :-
    findall([Id, Family, Most, Lists, Distinct],
            ( made(Id, _, Slots, Source, [Family, Most]),
              ( Source == none -> Lists = false ; Lists = true ),
              findall(Slot, nth0(Slot, Slots, slot(_, \, _)), Distinct)
            ),
            Modes),
    findall([First, Then, Shared], follows(First, Then, Shared), Lookaheads),
    findall([Id, Slot], opens(Id, Slot), Opened),
    findall([Id, Variables], root_literal(Id, Variables), Root),
    findall(Id, differs(Id), Differs).
