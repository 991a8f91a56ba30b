:- dynamic(ilp_query/2).
:- dynamic(ilp_rule/2).
:- dynamic(ilp_blend/3).

% The rest is the same in every model. It calls no library, which a background could redefine.

%!  ilp_class(+Example, ?Class) is semidet.
%   The likeliest class; of equals, the first.
ilp_class(Example, Class) :-
    ilp_sums(Example, [Sum|Sums], _),
    ilp_classes([First|Classes]),
    ilp_best(Sums, Classes, Sum-First, _-Best),
    Class = Best.

%!  ilp_outputs(+Example, -Outputs) is det.
%   The probability of each of ilp_classes/1, or the value of each numeric target.
ilp_outputs(Example, Outputs) :-
    ilp_sums(Example, Sums, Count),
    (   ilp_model(_, softmax, _)
    ->  sort(0, @>=, Sums, [Most|_]),
        findall(Odds, ( ilp_member(Sum, Sums), Odds is exp(max(-700, Sum - Most)) ), Shares),
        ilp_total(Shares, Whole)
    ;   Shares = Sums, ( ilp_model(_, sum, _) -> Whole = 1 ; Whole is max(1, Count) )
    ),
    findall(Output, ( ilp_member(Share, Shares), Output is Share / Whole ), Voted),
    ( ilp_blend(Example, Voted, Blended) -> Outputs = Blended ; Outputs = Voted ).

%!  ilp_likely(+Example, -Classes) is det.
%   Those with a probability of at least a half.
ilp_likely(Example, Likely) :-
    ilp_outputs(Example, Outputs),
    ilp_classes(Classes),
    Chances =.. [chances|Outputs],
    Names =.. [names|Classes],
    findall(Class, ( arg(Place, Chances, Chance), Chance >= 0.5, arg(Place, Names, Class) ), Likely).

ilp_true(Example, True) :-
    findall(Query,
            ( clause(ilp_query(Query, Example), Body), \+ \+ catch(Body, error(_, _), fail) ),
            True).

ilp_sums(Example, Sums, Count) :-
    ilp_true(Example, True),
    findall(Outputs, ( ilp_rule(Conditions, Outputs), ilp_met(Conditions, True) ), Votes),
    length(Votes, Count),
    ilp_model(_, Link, Base),
    (   Link == mean, Votes = [First|Rest]
    ->  ilp_add_all(Rest, First, Sums)
    ;   ilp_add_all(Votes, Base, Sums)
    ).

ilp_met([], _).
ilp_met([Condition|Conditions], True) :-
    Query is abs(Condition),
    ( ilp_member(Query, True) -> Condition > 0 ; Condition < 0 ),
    ilp_met(Conditions, True).

ilp_add_all([], Sums, Sums).
ilp_add_all([Vote|Votes], Before, Sums) :-
    ilp_add(Before, Vote, After),
    ilp_add_all(Votes, After, Sums).

ilp_add([], [], []).
ilp_add([X|Xs], [Y|Ys], [Sum|Sums]) :-
    Sum is X + Y,
    ilp_add(Xs, Ys, Sums).

ilp_best([], [], Best, Best).
ilp_best([Sum|Sums], [Class|Classes], Most-Leader, Best) :-
    ( Sum > Most -> Next = Sum-Class ; Next = Most-Leader ),
    ilp_best(Sums, Classes, Next, Best).

ilp_total([], 0).
ilp_total([X|Xs], Total) :-
    ilp_total(Xs, Rest),
    Total is X + Rest.

ilp_member(X, [Y|Ys]) :-
    ( X = Y ; ilp_member(X, Ys) ).
