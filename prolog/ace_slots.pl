:- module(ilp_ace_slots, [slotted/5, typed/3, is_typed/0, in_form/3, bind_keys/3, literal/2]).
:- set_module(base(system)).
:- use_module(library(apply), [foldl/4, foldl/5, maplist/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(occurs), [sub_var/2]).
:- use_module(ace_keys).
:- use_module(ace_settings).
:- use_module(notices).

/** <module> From a goal in ACE's notation to its typed slots

A slot is slot(Variable, Sign, Type), and Sign is one of `+`, `-`, `+-`, `\`,
`#` for constants from the data, listed(Constants) and `generated`.
*/

%!  slotted(+Written, +Known, +Place, -Goal, -Slots) is det.
%   Goal is Written without its signs, and in the key form. Known holds the slots of variables
%   that have their meaning from elsewhere. Any other variable without a sign is new.
slotted(Written, Known, Place, Goal, Slots) :-
    (   callable(Written), forall(literal(Written, Literal), callable(Literal))
    ->  true
    ;   refuse('bad-mode', Place, 'this does not name a predicate',
               'write it as in `rmode(5: bond(+Molecule, +Atom, +-Other)).`')
    ),
    phrase(unsigned(Written, Plain), Signed, Known),
    in_form(Model, Plain, Goal),
    term_variables(Goal, Variables),
    maplist(slot_of([slot(Model, +, model)|Signed]), Variables, Slots).

unsigned(Written, Plain) -->
    (   { nonvar(Written), sign(Written, Plain, Sign, Type) }
    ->  [slot(Plain, Sign, Type)]
    ;   { compound(Written) }
    ->  { compound_name_arguments(Written, Name, Arguments) },
        foldl(unsigned, Arguments, Terms),
        { compound_name_arguments(Plain, Name, Terms) }
    ;   { Plain = Written }
    ).

sign(#, _, #, _) :-
    !.
sign(Written, Variable, Sign, Type) :-
    compound(Written),
    compound_name_arguments(Written, Mark, [What]),
    memberchk(Mark, [+, -, +-, \, #]),
    (   var(What) -> Variable = What, Sign = Mark
    ;   is_list(What) -> Mark == (#), ground(What), Sign = listed(What)
    ;   atom(What), Sign = Mark, ( is_typed -> Type = What ; true )
    ).

slot_of(Signed, Variable, slot(Variable, Sign, Type)) :-
    ( member(slot(Other, Sign, Type), Signed), Other == Variable -> true ; Sign = (-) ).

%!  in_form(?Model, +Goal, -Keyed) is det.
in_form(Model, Goal, Keyed) :-
    ( target(models, _, _, _, _) -> keyed_goal(Model, Goal, Keyed) ; Keyed = Goal ).

is_typed :-
    once(( stated(typed_language(yes), _) ; stated(warmode(_), _) )).

%!  literal(+Goal, -Literal) is nondet.
literal(Goal, Literal) :-
    (   nonvar(Goal), Goal = (First, Rest) -> ( literal(First, Literal) ; literal(Rest, Literal) )
    ;   nonvar(Goal), ( Goal = (\+ Inner) ; Goal = not(Inner) ) -> literal(Inner, Literal)
    ;   Literal = Goal
    ).

%!  typed(+Goal, +Slots, -Undeclared) is nondet.
%   Type the slots by each fitting choice of type/1 facts. A polymorphic type stays a variable.
%   Undeclared holds the literals that have no such fact.
typed(Goal, Slots, Undeclared) :-
    (   is_typed
    ->  bagof(Literal, literal(Goal, Literal), Literals),
        foldl(typed_literal(Slots), Literals, Undeclared, [])
    ;   Undeclared = []
    ).

typed_literal(Slots, Literal, Undeclared, Tail) :-
    functor(Literal, Name, Arity),
    findall(Types, declared_types(Name, Arity, Types), Choices),
    (   Choices == []
    ->  Undeclared = [Literal|Tail]
    ;   Undeclared = Tail,
        member(Types, Choices),
        typed_term(Slots, Literal, Types)
    ).

declared_types(Name, Arity, Types) :-
    stated(type(Written), _),
    callable(Written),
    functor(Written, Name, _),
    in_form(model, Written, Types),
    functor(Types, _, Arity).

typed_term(Slots, Term, Type) :-
    (   var(Term)
    ->  ( member(slot(Other, _, Own), Slots), Other == Term -> Own = Type ; true )
    ;   compound(Term), compound(Type), Term =.. [Name|Terms], Type =.. [Name|Types]
    ->  maplist(typed_term(Slots), Terms, Types)
    ;   true
    ).

%!  bind_keys(+Slots, +Others, +Keys) is det.
%   Make each key of a case the first variable that could have its type, and is not in Others.
bind_keys(_, _, []).
bind_keys(Slots, Others, [Key-Type|Keys]) :-
    ignore(( member(slot(Variable, _, Own), Slots), \+ Own \= Type, \+ sub_var(Variable, Others), Key = Variable )),
    bind_keys(Slots, [Key|Others], Keys).
