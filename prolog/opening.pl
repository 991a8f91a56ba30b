:- module(ilp_opening, [may_open/3]).
:- set_module(base(system)).
:- use_module(library(lists), [member/2, nth0/3]).
:- use_module(library(occurs), [contains_var/2, occurrences_of_var/3]).
:- use_module(analyse).
:- use_module(modes).

/** <module> Which arguments of a call may be left open

One call with its constants left open can stand for the calls with every constant,
if it answers with just those that they would pass. So it does if, in each clause,
nothing is cut, and all goals are logical from the first that meets an open argument.
The goals before that may be anything, since they run the same either way.
*/

%!  may_open(+Template, +Numbers, -Truth) is det.
%   Numbers are those of slots, from 0.
may_open(Template, Numbers, Truth) :-
    template(Template, Slots, Goal),
    (   slots_at(Numbers, Slots, Open), opens(Goal, user, Open, [])
    ->  Truth = true
    ;   Truth = false
    ).

slots_at([], _, []).
slots_at([Number|Numbers], Slots, [Slot|Open]) :-
    nth0(Number, Slots, Slot),
    slots_at(Numbers, Slots, Open).

% Above holds the calls that are being looked into, so that a recursion ends.
opens(Body, Module, Open, Above) :-
    (   \+ meets(Body, Open)
    ->  \+ ( callee(Body, Module, Node), Node == (!)/0 )
    ;   nonvar(Body), Body = (First, Rest)
    ->  opens(First, Module, Open, Above),
        ( meets(First, Open) -> is_logical(Rest, Module) ; opens(Rest, Module, Open, Above) )
    ;   is_logical(Body, Module)
    ->  true
    ;   callable(Body), functor(Body, Name, Arity), Name/Arity \== (:)/2,
        once(callee(Body, Module, Node)), Node = Home:Name/Arity,
        findall(Position, ( arg(Position, Body, Argument), meets(Argument, Open) ), Positions),
        ( memberchk(Node-Positions, Above) -> true ; clauses_open(Home:Name/Arity, Positions, Above) )
    ).

clauses_open(Module:Name/Arity, Positions, Above) :-
    functor(Head, Name, Arity),
    \+ predicate_property(Module:Head, tabled),
    \+ predicate_property(Module:Head, ssu),
    forall(clause(Module:Head, Body),
           (   arguments_at(Positions, Head, Arguments),
               term_variables(Arguments, Open),
               forall(member(Variable, Open), occurrences_of_var(Variable, Head, 1))
           ->  opens(Body, Module, Open, [(Module:Name/Arity)-Positions|Above])
           ;   is_logical(Body, Module)  % the head ties an open argument to another
           )).

arguments_at([], _, []).
arguments_at([Position|Positions], Head, [Argument|Arguments]) :-
    arg(Position, Head, Argument),
    arguments_at(Positions, Head, Arguments).

meets(Term, Open) :-
    member(Variable, Open),
    contains_var(Variable, Term),
    !.

is_logical(Goal, Module) :-
    reached(Goal, Module, Nodes),
    forall(member(Node, Nodes), ( Node = _:_ ; logical(Node) ; on_lists(Node) )).

on_lists(Indicator) :-
    memberchk(Indicator, [ member/2, append/3, nextto/3, last/2, select/3, nth0/3, nth1/3, length/2,
                           between/3 ]).
