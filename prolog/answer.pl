:- module(ilp_answer, [keyed_relations/2, whole_relation/2, answers/2, comparison_table/2]).
:- set_module(base(system)).
:- use_module(library(lists), [member/2, sum_list/2]).
:- use_module(library(pairs), [pairs_keys_values/3]).
:- use_module(analyse).
:- use_module(facts).
:- use_module(guard).
:- use_module(intern).
:- use_module(modes).
:- use_module(rows).

/** <module> The background's answers, as ids for the answer tables */

%!  keyed_relations(+Templates, -Found) is det.
%   Found is [Keyed, Key]: the templates whose facts have keys, and a key for all that listing
%   them in turn now would give.
keyed_relations(Templates, [Keyed, Key]) :-
    findall(Template-(Slots-Goal-Own),
            ( member(Template, Templates), traits(Template, Traits), memberchk(facts, Traits),
              template(Template, Slots, Goal), facts_key(Goal, Own)
            ),
            Pairs),
    pairs_keys_values(Pairs, Keyed, Described),
    (   Keyed == []
    ->  Key = none
    ;   ids_hash(Ids), current_prolog_flag(version, Version), variant_sha1([Version, Ids, Described], Key)
    ).

%!  whole_relation(+Template, -IsSent) is det.
%   Send the slots of each answer of a pure template, or a 0 if it has none, unless they are not
%   ground, or not few enough for listing them to be worth it. Very many facts go as they are, repeats and all.
whole_relation(Template, IsSent) :-
    template(Template, Slots, Goal),
    traits(Template, Traits),
    ( Slots == [] -> Filler = [0] ; Filler = [] ),
    Answer =.. [r|Slots],
    (   memberchk(facts, Traits), predicate_property(user:Goal, number_of_clauses(Count)), Count > 100 000
    ->  catch(send_rows(Filler, Slots, ( user:Goal, ( ground(Answer) -> true ; throw(open) ) )), open, IsSent = false)
    ;   all_answers(Traits, Answer, Goal, Found),
        ground(Found)
    ->  sort(Found, Answers),
        b_setval(ilp_answers, Answers),
        send_rows(Filler, Slots, ( b_getval(ilp_answers, All), member(Answer, All) ))
    ;   IsSent = false
    ),
    ignore(IsSent = true).

all_answers(Traits, Answer, Goal, Found) :-
    (   memberchk(facts, Traits)
    ->  findall(Answer, user:Goal, Found)
    ;   listing_limit(Limit),
        watching_depth(bounded(findall(Answer, ground_answer(Goal, Answer), Found), Limit, true), [])
    ).

ground_answer(Goal, Answer) :-
    user:Goal,
    ( ground(Answer) -> true ; throw(open) ).

% In proportion to the background, which the user has already waited to load.
listing_limit(Limit) :-
    findall(Count, ( ilp_analyse:explored(Module:Name/Arity), functor(Head, Name, Arity),
                     predicate_property(Module:Head, number_of_clauses(Count)) ),
            Counts),
    sum_list(Counts, Clauses),
    Limit is min(5 000 000, 20 000 + 100 * Clauses).

cells([], Tail, Tail).
cells([Answer|Answers], Cells, Tail) :-
    term_ids(Answer, Cells, Rest),
    cells(Answers, Rest, Tail).

%!  answers(+Calls, -Cells) is det.
%   Calls is flat: each call's template and its slots' ids, with -1 for a free
%   slot. Cells holds, for each call, its number of answers and then their free slots. The number is
%   complemented if there may be more answers, and is `open_answer` below if an
%   answer is not ground. Past `opened` below, a template's number stands for a call that no
%   clause makes: its constants are open. If that is dear or goes wrong, it is no news to the user.
answers(Calls, '$ints'(Cells)) :-
    inference_limit(Most),
    Limit is min(Most, 10 000),
    watching_depth(answer_batches(Calls, Limit, Cells), CutOff),
    report_depth(CutOff).

open_answer(-2147483648).
opened(1073741824).

% A guard costs more than a short call, so one spans a batch, until a batch is stopped.
answer_batches([], _, []) :-
    !.
answer_batches(Calls, Limit, Cells) :-
    (   catch(bounded(answer_some(32, Calls, Rest, Lists), Limit, true), ilp(halted), fail),
        acyclic_term(Lists)
    ->  store_lists(Lists, Cells, More),
        answer_batches(Rest, Limit, More)
    ;   answer_each(Calls, none, Cells)
    ).

answer_some(Count, Calls, Rest, Lists) :-
    (   succ(Left, Count), Calls = [Template|Ids]
    ->  template(Template, Slots, Goal),
        bind_slots(Slots, Ids, Next, Free),
        ( Free \== [] -> findall(Free, user:Goal, Found) ; \+ user:Goal -> Found = [] ; Found = [[]] ),
        Lists = [Found|More],
        answer_some(Left, Next, Rest, More)
    ;   Rest = Calls, Lists = []
    ).

store_lists([], Tail, Tail).
store_lists([Found|Lists], Cells, Tail) :-
    ( Found == [] -> Cells = [0|Rest] ; store(Found, true, Cells, Rest) ),
    store_lists(Lists, Rest, Tail).

answer_each([], _, []).
answer_each([Number|Ids], Refused, Cells) :-
    opened(Offset),
    Number >= Offset,
    !,
    Template is Number - Offset,
    template(Template, Slots, Goal),
    bind_slots(Slots, Ids, Calls, Free),
    inference_limit(Most),
    Limit is min(Most, 50 000),
    (   Refused \== Number,
        catch(bounded(findall(Free, user:Goal, Found), Limit, true), ilp(halted), fail),
        acyclic_term(Found), ground(Found), length(Found, Count), Count =< 2000
    ->  store(Found, true, Cells, Rest), Last = Refused
    ;   open_answer(Refusal), Cells = [Refusal|Rest], Last = Number
    ),
    answer_each(Calls, Last, Rest).
answer_each([Template|Ids], Refused, Cells) :-
    template(Template, Slots, Goal),
    bind_slots(Slots, Ids, Calls, Free),
    (   Free == []
    ->  solutions([], once(user:Goal), Goal, Found, Complete)
    ;   solutions(Free, user:Goal, Goal, Found, Complete)
    ),
    store(Found, Complete, Cells, Rest),
    answer_each(Calls, Refused, Rest).

store(Found, Complete, [Count|Cells], Tail) :-
    (   ground(Found)
    ->  sort(Found, Answers),
        length(Answers, Length),
        ( Complete == true -> Count = Length ; Count is \ Length ),
        cells(Answers, Cells, Tail)
    ;   open_answer(Count),
        Cells = Tail
    ).

bind_slots([], Calls, Calls, []).
bind_slots([Slot|Slots], [Id|Ids], Calls, Free) :-
    (   Id < 0
    ->  Free = [Slot|More]
    ;   id_term(Id, Slot),
        Free = More
    ),
    bind_slots(Slots, Ids, Calls, More).

%!  comparison_table(+Template, -Truths) is det.
%   1 or 0 for each of integer and float on the left, the same on the right, and
%   less, equal and greater, in that nesting.
comparison_table(Template, Truths) :-
    findall(Truth,
            ( member(Left, [[1, 2, 3], [1.0, 2.0, 3.0]]), member(Y, [2, 2.0]), member(X, Left),
              template(Template, [X, Y], Goal),
              ( user:Goal -> Truth = 1 ; Truth = 0 )
            ),
            Truths).
