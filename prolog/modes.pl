:- module(ilp_modes,
          [ template/3, template_id/3, guard_template/1, mode/4, read_modes/1, determinations/1,
            negation/2, goal_indicator/2, head_slots/3, constant_rows/2, constant_ids/2,
            widen_modes/0
          ]).
:- set_module(base(system)).
:- use_module(library(apply), [maplist/3, maplist/4]).
:- use_module(library(lists), [list_to_set/2, select/4, nth0/3]).
:- use_module(library(occurs), [occurrences_of_var/3]).
:- use_module(dialect).
:- use_module(examples).
:- use_module(intern).
:- use_module(notices).
:- use_module(rows).

/** <module> Mode declarations as templates

A template is a goal with a list of slots, so `(+list) = [-item|-list]` is the
goal `A = [B|C]` with the slots [A, B, C]. Python sees only slots, so nested,
negated and operator modes need no other care.
*/

:- dynamic template/3, hashed_template/2, mode/4, constant_rows/2.

%!  template(?Id, ?Slots, ?Goal) is nondet.
%!  mode(?Id, ?Template, ?Recall, ?Places) is nondet.
%   Places holds Sign-Type for each slot.

%!  constant_rows(?Mode, ?Rows) is nondet.
%   The allowed fillings of a mode's `#` slots, if it lists them.

%!  constant_ids(+Mode, -Rows) is det.
constant_ids(Mode, '$ints'(Rows)) :-
    constant_rows(Mode, Terms),
    maplist(maplist(term_id), Terms, Rows).

%!  template_id(+Slots, +Goal, -Id) is det.
template_id(Slots, Goal, Id) :-
    variant_hash(Slots-Goal, Hash),
    (   hashed_template(Hash, Id), template(Id, KnownSlots, Known), KnownSlots-Known =@= Slots-Goal
    ->  true
    ;   flag(ilp_templates, Id, Id + 1),
        assertz(hashed_template(Hash, Id)),
        assertz(template(Id, Slots, Goal))
    ).

%!  widen_modes is det.
%   Declare each body mode again with a constant for any one of its outputs, and for all.
widen_modes :-
    forall(( declared(mode(body, Recall, Atom), Place), widened(Atom, Wide),
             \+ declared(mode(body, _, Wide), _)
           ),
           assertz(declared(mode(body, Recall, Wide), Place))).

widened(Atom, Wide) :-
    compound(Atom), ground(Atom),
    Atom =.. [Name|Arguments],
    (   select(-(Type), Arguments, #(Type), Constants)
    ;   maplist(as_constant, Arguments, Constants)
    ),
    Wide =.. [Name|Constants].

as_constant(Argument, Constant) :-
    ( Argument = -(Type) -> Constant = #(Type) ; Constant = Argument ).

%!  guard_template(-Template) is det.
%   Of the goal that keeps a missing value, such as `?`, from a comparison.
guard_template(Template) :-
    template_id([Value], number(Value), Template).

%!  read_modes(-Modes) is det.
%   Number and describe the declared modes.
read_modes(Modes) :-
    findall(Mode, ( declared(mode(Role, Recall, Atom), Place), read_mode(Role, Recall, Atom, Place, Mode) ),
            Modes).

read_mode(Role, Recall, Atom, Place, [Id, Role, Template, Indicator, Negated, Signs, Types, Place, Repeated]) :-
    check_mode(Recall, Atom, Place),
    ( negation(Atom, _) -> Negated = true ; Negated = false ),
    phrase(arguments(Atom, Goal, Negated), Marked),
    list_to_set(Marked, Found),
    maplist(slot_parts, Found, Slots, Places),
    (   ground(Places)
    ->  true
    ;   refuse('bad-mode', Place, 'a type in this mode is a variable', 'start type names in lower case')
    ),
    maplist(slot_sign, Found, Signs),
    maplist(slot_type, Found, Types),
    findall(At, ( nth0(At, Slots, Slot), \+ occurrences_of_var(Slot, Goal, 1) ), Repeated),
    template_id(Slots, Goal, Template),
    flag(ilp_modes, Id, Id + 1),
    assertz(mode(Id, Template, Recall, Places)),
    goal_indicator(Goal, Name/Arity),
    format(atom(Indicator), '~q/~d', [Name, Arity]).

slot_parts(slot(Variable, Sign, Type), Variable, Sign-Type).
slot_sign(slot(_, Sign, _), Sign).
slot_type(slot(_, _, Type), Text) :-
    format(atom(Text), '~w', [Type]).

check_mode(Recall, Atom, Place) :-
    (   \+ ( Recall == * ; integer(Recall), Recall > 0 )
    ->  refuse('bad-mode', Place, 'a mode\'s recall must be a positive integer or `*`',
               'write it as in `modeb(*, parent(+person, -person))`')
    ;   \+ callable(Atom)
    ->  refuse('bad-mode', Place, 'a mode must name a predicate',
               'write it as in `modeb(*, parent(+person, -person))`')
    ;   true
    ).

arguments(Atom, Goal, Negated) -->
    (   { compound(Atom) }
    ->  { compound_name_arguments(Atom, Name, Written) },
        terms(Written, Arguments, Negated),
        { compound_name_arguments(Goal, Name, Arguments) }
    ;   { Goal = Atom }
    ).

terms([], [], _) --> [].
terms([Written|More], [Term|Terms], Negated) -->
    term(Written, Term, Negated),
    terms(More, Terms, Negated).

% A negated goal binds nothing, so its outputs are variables of its own.
% A slot that occurs more than once is written '$repeated'(Variable, Mark).
term(Written, Term, Negated) -->
    (   { subsumes_term('$repeated'(_, _), Written), Written = '$repeated'(Term, Mark) }
    ->  term(Mark, Term, Negated)
    ;   { compound(Written), compound_name_arguments(Written, Sign, [Type]),
          memberchk(Sign, [+, -, #]), \+ number(Type) }
    ->  ( { Sign == (-), Negated == true } -> [] ; [slot(Term, Sign, Type)] )
    ;   arguments(Written, Term, Negated)
    ).

%!  negation(+Goal, -Inner) is semidet.
negation(Goal, Inner) :-
    ( Goal = (\+ Inner) ; Goal = not(Inner) ),
    callable(Inner),
    !.

%!  goal_indicator(+Goal, -Indicator) is det.
%   The predicate that Goal calls, or negates.
goal_indicator(Goal, Name/Arity) :-
    ( negation(Goal, Inner) -> true ; Inner = Goal ),
    functor(Inner, Name, Arity).

%!  determinations(-Pairs) is det.
determinations(Pairs) :-
    findall([Head, Body],
            ( declared(determination(Written, Used), Place),
              indicator_text(Written, Place, Head),
              indicator_text(Used, Place, Body)
            ),
            Pairs).

indicator_text(Indicator, Place, Text) :-
    (   ground(Indicator), Indicator = Name/Arity, atom(Name), integer(Arity)
    ->  format(atom(Text), '~q/~d', [Name, Arity])
    ;   refuse('bad-determination', Place, 'a determination names two predicates with their arities',
               'write it as in `determination(grandparent/2, parent/2)`')
    ).

%!  head_slots(+Template, +Count, -Classes) is det.
%   Send, for those of the first Count examples that match Template, each one's number and the
%   ids of its slots. If Classes is a slot's number and some ids, only one example of each case is sent.
head_slots(Template, Count, Classes) :-
    template(Template, Slots, Goal),
    head_matches(Goal, Slots, Id, Match, Offered),
    send_rows([Id], Slots, ( Match, Id < Count )),
    ( Offered = [Slot|Names] -> term_ids(Names, Ids, []), Classes = [Slot|Ids] ; Classes = [] ).
