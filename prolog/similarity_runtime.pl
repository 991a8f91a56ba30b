%!  ilp_blend(+Example, +Voted, -Chances) is det.
%   What the rules have voted for, mixed with what similar examples have.
ilp_blend(Example, Voted, Chances) :-
    ilp_similarity(Share, Scales, Parents),
    ilp_true(Example, True),
    findall(Place,
            ( ilp_axis(Rungs),
              findall(Step, ( ilp_member([Query, Step], Rungs), memberchk(Query, True) ), Steps),
              ilp_total(Steps, Place)
            ),
            Point),
    ilp_layers(Scales, 1, Point, Changes),
    ilp_model(_, _, Base),
    length(Base, Count),
    length(Chances, Count),
    Table =.. [chances|Chances],
    ilp_mix(Voted, Base, Changes, Parents, Share, Table, Chances).

ilp_layers([], _, Point, Point).
ilp_layers([Scale|Scales], Layer, Point, Last) :-
    findall(Scaled,
            ( ilp_prototype(Layer, Centre, Outputs),
              ilp_distance(Point, Centre, 0, Squares),
              Nearness is 1 / (1 + Scale * Squares) ** 2,
              findall(Own, ( ilp_member(Output, Outputs), Own is Nearness * Output ), Scaled)
            ),
            [First|Rest]),
    ilp_add_all(Rest, First, Moved),
    Next is Layer + 1,
    ilp_layers(Scales, Next, Moved, Last).

ilp_distance([], [], Squares, Squares).
ilp_distance([X|Xs], [Y|Ys], Before, Squares) :-
    After is Before + (X - Y) * (X - Y),
    ilp_distance(Xs, Ys, After, Squares).

% A class comes after its parents, and is no likelier than any of them.
ilp_mix([], [], [], [], _, _, []).
ilp_mix([Vote|Votes], [Mean|Means], [Change|Changes], [Own|Parents], Share, Table, [Chance|Chances]) :-
    Mixed is max(0.0, Vote + Share * (Mean + Change / 100000 - Vote)),
    findall(Above, ( ilp_member(Parent, Own), arg(Parent, Table, Above) ), Limits),
    sort(0, @=<, [1.0, Mixed|Limits], [Chance|_]),
    ilp_mix(Votes, Means, Changes, Parents, Share, Table, Chances).
