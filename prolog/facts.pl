:- module(ilp_facts, [is_plain/1, load_facts/4, watch_file/2, save_facts/0, facts_key/2,
                      expands/1, is_postponed/1, load_postponed/0]).
:- set_module(base(system)).
:- use_module(library(lists), [member/2]).
:- use_module(images).
:- use_module(source).
:- use_module(wire).

/** <module> Stretches of plain facts, which load in bulk or from the cache

A stretch is the facts from one rule or directive to the next. The first fact of each predicate,
and any `dynamic` or `discontiguous` among them, is a step, which the loader takes with its usual
care. The other facts are just asserted.

In a large file, a long stretch is named for the file's content, its place, and all that bears on
how it is read. Its image is saved under that name once loading is done. On reopening, the steps are
taken again, and the image is postponed until something may need its facts.
*/

:- meta_predicate load_facts(+, 2, +, -).
:- dynamic plain/1, large/3, known/2, unsaved/1, keyed/3, image/2, postponed/1.

least_bytes(2 000 000).
least_facts(1000).

%!  is_plain(+Term) is semidet.
%   Term is a fact that is to be asserted just as it is.
is_plain(Term) :-
    compound(Term),
    compound_name_arity(Term, Name, Arity),
    \+ memberchk(Name/Arity, [(:-)/1, (?-)/1, (:-)/2, (-->)/2, (=>)/2, (:)/2, '[|]'/2]),
    Name \== term_expansion,
    \+ expands(term),
    catch(expand_term(Term, Expanded), error(_, _), fail),
    Expanded == Term.

%!  expands(?What) is nondet.
%   The user's program has a hook that expands each `term` or each `goal`.
expands(term) :-
    ( clause(user:term_expansion(_, _), _) ; clause(user:term_expansion(_, _, _, _), _) ).
expands(goal) :-
    ( clause(user:goal_expansion(_, _), _) ; clause(user:goal_expansion(_, _, _, _), _) ).

is_step(Term) :-
    (   is_plain(Term)
    ->  true
    ;   ( subsumes_term((:- dynamic(_)), Term) ; subsumes_term((:- discontiguous(_)), Term) )
    ->  true
    ).

%!  watch_file(+File, +In) is det.
%   To be called when File has been opened as In.
watch_file(File, In) :-
    (   size_file(File, Size), least_bytes(Least), Size >= Least
    ->  time_file(File, Time),
        ask_python(File, [Stem, Starts]),
        assertz(large(In, Stem, File-Time)),
        forall(member(Start, Starts), assertz(known(In, Start)))
    ;   true
    ).

%!  load_facts(+In, :Load, +First, -Next) is det.
%   First is the plain fact just read and Next the term after its stretch, each as Term-Line.
%   Load is called on each step and its line.
load_facts(In, Load, First, Next) :-
    byte_count(In, Start),
    (   known(In, Start),
        stretch_name(In, Start, Name),
        open_image(Name, stretch(Steps, Next, Position), Heads, Image),
        (   Steps = [Same|_], Same =@= First, forall(member(Step-_, Steps), is_step(Step))
        ->  true
        ;   close(Image), fail
        )
    ->  take_steps(Steps, In, Load, Begun),
        set_stream_position(In, Position),
        give_keys(Name, Begun),
        postpone(Image, Heads, Steps)
    ;   read_steps(First, In, Load, Steps, Begun, Next),
        retractall(plain(_)),
        (   ranges(Begun, Ranges, Count), least_facts(Least), Count >= Least,
            large(In, _, File-Time), time_file(File, Time)
        ->  stretch_name(In, Start, Name),
            stream_property(In, position(Position)),
            assertz(unsaved(image(Name, stretch(Steps, Next, Position), Ranges))),
            give_keys(Name, Begun)
        ;   true
        )
    ).

% A first fact with variables could be taken for a whole definition, and english/2 is read directly.
postpone(Image, Heads, Steps) :-
    assertz(image(Image, Heads)),
    forall(member(Head, Heads), assertz(postponed(Head))),
    ( ground(Steps), \+ postponed(english(_, _)) -> true ; load_postponed ).

%!  is_postponed(+Goal) is semidet.
%   Its predicate has facts that are not yet loaded.
is_postponed(Goal) :-
    \+ \+ postponed(Goal).

%!  load_postponed is det.
load_postponed :-
    forall(retract(image(Image, Heads)), sig_atomic(load_keeping_keys(Image, Heads))),
    retractall(postponed(_)).

load_keeping_keys(Image, Heads) :-
    findall(Head-Key, ( member(Head, Heads), facts_key(Head, Key) ), Keys),
    load_image(Image, Heads),
    forall(member(Head-Key, Keys), give_key(Head, Key)).

read_steps(Step, In, Load, [Step|Steps], Begun, Next) :-
    take_step(Step, In, Load, Begun, More),
    Step = Taken-_,
    ( Taken = (:- _) -> true ; general(Taken, Head), assertz(plain(Head)) ),
    term_after_run(In, ( plain(Term), assertz(user:Term) ), Term, Line),
    (   is_step(Term), \+ plain(Term)
    ->  read_steps(Term-Line, In, Load, Steps, More, Next)
    ;   Steps = [], More = [], Next = Term-Line
    ).

take_steps([], _, _, []).
take_steps([Step|Steps], In, Load, Begun) :-
    take_step(Step, In, Load, Begun, More),
    take_steps(Steps, In, Load, More).

% In a large file, each predicate is noted with its number of clauses and the key of those before.
take_step(Term-Line, In, Load, Begun, More) :-
    (   large(In, _, _), Term \= (:- _)
    ->  general(Term, Head),
        ignore(facts_key(Head, Earlier)),
        call(Load, Term, Line),
        predicate_property(user:Head, number_of_clauses(Count)),
        ( Count =:= 1 -> Key = none ; Key = Earlier ),
        Begun = [begun(Head, Count, Key)|More]
    ;   call(Load, Term, Line),
        Begun = More
    ).

general(Fact, Head) :-
    compound_name_arity(Fact, Name, Arity),
    compound_name_arity(Head, Name, Arity).

ranges([], [], 0).
ranges([begun(Head, From, _)|Begun], [range(Head, From, To)|Ranges], Count) :-
    predicate_property(user:Head, number_of_clauses(To)),
    ranges(Begun, Ranges, Others),
    Count is Others + To - From.

stretch_name(In, Start, Name) :-
    large(In, Stem, _),
    stream_property(In, encoding(Encoding)),
    findall(op(Priority, Type, Operator), current_op(Priority, Type, user:Operator), Found),
    sort(Found, Operators),
    findall(Flag-Value, ( bears_on_reading(Flag), @(current_prolog_flag(Flag, Value), user) ), Flags),
    variant_sha1([Encoding, Operators, Flags], Hash),
    atomic_list_concat([Stem, Start, Hash], -, Name).

bears_on_reading(Flag) :-
    member(Flag, [ version, arch, address_bits, double_quotes, back_quotes, character_escapes, var_prefix,
                   rational_syntax, allow_variable_name_as_functor, allow_dot_in_atom, multiline_quoted,
                   iso, float_rounding, float_overflow, float_underflow, float_undefined
                 ]).

%!  facts_key(+Head, -Key) is semidet.
%   Key stands for all clauses of Head's predicate, if long stretches gave them and they are unchanged.
facts_key(Goal, Key) :-
    compound(Goal),
    general(Goal, Head),
    keyed(Head, Key, Generation),
    predicate_property(user:Head, last_modified_generation(Generation)).

give_keys(Name, Begun) :-
    file_base_name(Name, Base),
    forall(( member(begun(Head, _, Earlier), Begun), nonvar(Earlier) ),
           ( variant_sha1([Base, Head, Earlier], Key), give_key(Head, Key) )).

give_key(Head, Key) :-
    predicate_property(user:Head, last_modified_generation(Generation)),
    retractall(keyed(Head, _, _)),
    assertz(keyed(Head, Key, Generation)).

%!  save_facts is det.
%   Queue their images. To be called before any of the user's code runs, which could change the facts.
save_facts :-
    findall(Image, retract(unsaved(Image)), Images),
    ( Images == [] -> true ; save_images(Images) ).
