:- module(ilp_english, [clause_readings/2, reading/3, english_fact/2, template_fault/3, literal_bounds/2]).
:- set_module(base(system)).
:- use_module(library(apply), [exclude/3, maplist/3, maplist/4]).
:- use_module(library(lists), [member/2]).
:- use_module(analyse).
:- use_module(clauses).
:- use_module(modes).

/** <module> Goals taken apart, for `ilpbridge.assess.wording` to put into English

A reading is one of:

  | [and, A, B], [or, A, B], [not, A] | of other readings                          |
  | [words, Words]                    | a user's template: atoms and arguments     |
  | [test, Operator, Left, Right]     | a comparison, whatever its predicate's name |
  | [summary, Function, A, Result, ...] | an aggregate over A, and then of what   |
  | [implied]                         | a guard, which another goal says already   |
  | [goal, Name, Arguments, Types]    | anything else; an unknown type is ''       |

An argument is a variable, or value(Text, IsNumber, ...), which ends with the term's variables.
*/

%!  clause_readings(+Named, -Clauses) is det.
%   Named is as for clause_texts/2. Each clause is [Variables, Readings], where
%   Variables holds [Number, Variable], and the head's reading comes first.
clause_readings(Named, Clauses) :-
    maplist(clause_reading, Named, Clauses).

clause_reading([Code, Names], [Numbered, Readings]) :-
    decode_literals(Code, Goals, [], Variables),
    maplist(numbered, Variables, Numbered),
    maplist(binding(Variables), Names, Bindings),
    readings(Goals, Bindings, Readings).

readings([], _, []).
readings([Goal|Goals], Bindings, [Reading|Readings]) :-
    (   Goals = [Next|_], subsumes_term(number(_), Goal), arg(1, Goal, Value),
        compound(Next), test(Next, _), arg(_, Next, Compared), Compared == Value
    ->  Reading = [implied], Rest = Goals, More = Readings
    ;   Mean = [aggregate_all(sum(Value) / count, _, Inner, Sum / Count), Count > 0, Test|Later],
        subsumes_term(Mean, [Goal|Goals]), Mean = [Goal|Goals], Test =.. [Order, Ratio, Cut],
        Ratio == Sum / Count
    ->  summary(Bindings, mean(Value), Inner, Sum, Reading),
        Plain =.. [Order, Sum, Cut], Rest = [Plain|Later], Readings = [[implied]|More]
    ;   reading(Bindings, Goal, Reading), Rest = Goals, More = Readings
    ),
    readings(Rest, Bindings, More).

summary(Bindings, Function, Inner, Result, [summary, Name, Reading|Arguments]) :-
    Function =.. [Name|Measured],
    clause_goals((true :- Inner), [_|Goals]),
    exclude(subsumes_term(number(_)), Goals, Said),
    conjunction(Said, Goal),
    reading(Bindings, Goal, Reading),
    maplist(argument(Bindings), [Result|Measured], Arguments).

numbered(Number-Variable, [Number, Variable]).

%!  reading(+Bindings, +Goal, -Reading) is det.
%   Bindings, a list of Name = Variable, names the variables inside compound arguments.
reading(Bindings, Goal, Reading) :-
    (   \+ callable(Goal)
    ->  reading(Bindings, call(Goal), Reading)
    ;   Goal = Module:Inner, atom(Module)
    ->  reading(Bindings, Inner, Reading)
    ;   ( Goal = aggregate_all(Function, Inner, Result) ; Goal = aggregate_all(Function, _, Inner, Result) ),
        nonvar(Function), memberchk(Function, [count, min(_), max(_)])
    ->  summary(Bindings, Function, Inner, Result, Reading)
    ;   connective(Goal, Name, Parts)
    ->  maplist(reading(Bindings), Parts, Readings),
        Reading = [Name|Readings]
    ;   template_for(Goal, Words)
    ->  maplist(word(Bindings), Words, Read),
        Reading = [words, Read]
    ;   parts(Goal, Name, Terms),
        maplist(argument(Bindings), Terms, Arguments),
        (   test(Goal, Operator)
        ->  Reading = [test, Operator|Arguments]
        ;   argument_types(Goal, Terms, Types),
            Reading = [goal, Name, Arguments, Types]
        )
    ).

parts(Goal, Name, Terms) :-
    ( compound(Goal) -> compound_name_arguments(Goal, Name, Terms) ; Name = Goal, Terms = [] ).

connective((A, B), and, [A, B]).
connective((Left ; Else), or, [(If, Then), (\+ If, Else)]) :-
    nonvar(Left),
    Left = (If -> Then).
connective((A ; B), or, [A, B]).
connective((A -> B), and, [A, B]).
connective(Goal, not, [Inner]) :-
    negation(Goal, Inner).

template_for(Goal, Words) :-
    parts(Goal, Name, Terms),
    length(Terms, Arity),
    functor(Pattern, Name, Arity),
    english_fact(Pattern, Written),
    \+ template_fault(Pattern, Written, _),
    subsumes_term(Pattern, Goal),
    !,
    maplist(marked, Written, Words),
    Pattern = Goal.

marked(Word, Marked) :-
    ( var(Word) -> Marked = slot(Word) ; Marked = text(Word) ).

word(Bindings, slot(Term), Argument) :-
    argument(Bindings, Term, Argument).
word(_, text(Word), Text) :-
    format(atom(Text), '~w', [Word]).

%!  english_fact(?Pattern, -Words) is nondet.
%   A fact of english/2 that is meant as a template. Rules are never run, and an
%   english/2 that the task itself uses is its own business.
english_fact(Pattern, Words) :-
    current_predicate(user:english/2),
    \+ explored(user:english/2),
    clause(user:english(Pattern, Words), true, Reference),
    clause(user:english(Written, _), true, Reference),
    callable(Written).

%!  template_fault(+Pattern, +Words, -Fault) is semidet.
template_fault(Pattern, Words, Fault) :-
    (   \+ is_list(Words)
    ->  Fault = 'not-a-list'
    ;   member(Word, Words), compound(Word)
    ->  Fault = 'compound-word'
    ;   term_variables(Pattern, Own), term_variables(Pattern-Words, All), Own \== All
    ->  Fault = 'stray-variable'
    ;   \+ ( member(Word, Words), nonvar(Word) )
    ->  Fault = 'no-words'
    ).

argument(Bindings, Term, Argument) :-
    (   var(Term)
    ->  Argument = Term
    ;   term_variables(Term, Variables),
        ( atomic(Term) -> format(atom(Text), '~w', [Term]) ; short_text(Bindings, Term, Text) ),
        ( number(Term) -> IsNumber = true ; IsNumber = false ),
        Argument =.. [value, Text, IsNumber|Variables]
    ).

test(Goal, Operator) :-
    functor(Goal, Name, 2),
    (   memberchk(Name-Operator, [(=)-(=), (==)-(=), (is)-(=), (\=)-(\=), (\==)-(\=), dif-(\=)])
    ->  true
    ;   comparison(Goal),
        findall(Order, holds_when(Name, Order), Found),
        sort(Found, Orders),
        memberchk(Orders-Operator,
                  [[<]-(<), [<, =]-(=<), [=]-(=), [=, >]-(>=), [>]-(>), [<, >]-(\=)])
    ).

holds_when(Name, Order) :-
    member(X-Y, [1-2, 2-2, 2-1, 1.0-2.0, 2.0-2.0, 2.0-1.0]),
    call(user:Name, X, Y),
    compare(Order, X, Y).

% An argument has the type on which all the modes of its goal agree.
argument_types(Goal, Terms, Types) :-
    findall(Row, mode_types(Goal, Row), Rows),
    findall(Type, ( member(_, Terms), Type = '' ), Unknown),
    ( Rows = [First|Others] -> agreed(Others, First, Types) ; Types = Unknown ).

agreed([], Types, Types).
agreed([Row|Rows], Types0, Types) :-
    maplist(same_or_none, Row, Types0, Types1),
    agreed(Rows, Types1, Types).

same_or_none(A, B, Type) :-
    ( A == B -> Type = A ; Type = '' ).

mode_types(Goal, Types) :-
    mode(_, Template, _, Places),
    template(Template, Slots, Whole),
    ( negation(Whole, Pattern) -> true ; Pattern = Whole ),
    subsumes_term(Pattern, Goal),
    parts(Pattern, _, Arguments),
    maplist(slot_type(Slots, Places), Arguments, Types).

slot_type([], [], _, '').
slot_type([Slot|Slots], [_-Name|Places], Argument, Type) :-
    ( Slot == Argument -> format(atom(Type), '~w', [Name]) ; slot_type(Slots, Places, Argument, Type) ).

%!  literal_bounds(+Codes, -Bounds) is det.
%   For each literal that keeps a value above or below a number, [Sign, Number, Strict]; else [].
literal_bounds(Codes, Bounds) :-
    maplist(literal_bound, Codes, Bounds).

literal_bound(Code, Bound) :-
    decode_literals([Code], [Goal], [], _),
    (   compound(Goal), test(Goal, Operator), Goal =.. [_, Left, Right],
        memberchk(Operator-Above-Strict, [(>=)-1-0, (>)-1-1, (=<)-(-1)-0, (<)-(-1)-1]),
        (   number(Right), is_quantity(Left) -> Bound = [Above, Right, Strict]
        ;   number(Left), is_quantity(Right), Below is -Above, Bound = [Below, Left, Strict]
        )
    ->  true
    ;   Bound = []
    ).

% A variable, or a mean as aggregates write it.
is_quantity(Term) :-
    ( var(Term) -> true ; Term = Sum / Count, var(Sum), var(Count) ).
