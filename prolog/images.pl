:- module(ilp_images, [save_images/1, start_saving/0, finish_saving/0, open_image/4, load_image/2]).
:- set_module(base(system)).
:- use_module(library(lists), [member/2]).
:- use_module(source).

/** <module> Compiled clauses on disk

An image is NAME.qlf, in SWI-Prolog's quick load format, and NAME.about, which is written last and
holds the other's size and what the caller wants to remember. A failure to save costs only time.
*/

:- dynamic waiting/1, saver/1.

%!  save_images(+Images) is det.
%   Each is image(Name, About, Ranges), where range(Head, From, To) is the clauses after number
%   From, up to To. A thread saves them once it is started, unless their predicates change meanwhile.
save_images(Images) :-
    findall(Image-Generations, ( member(Image, Images), generations(Image, Generations) ), Pairs),
    assertz(waiting(Pairs)).

generations(image(_, _, Ranges), Generations) :-
    findall(Generation,
            ( member(range(Head, _, _), Ranges), predicate_property(user:Head, last_modified_generation(Generation)) ),
            Generations).

%!  start_saving is det.
start_saving :-
    forall(retract(waiting(Pairs)),
           ( thread_create(forall(member(Pair, Pairs), ignore(catch(as_ourselves(save(Pair)), _, true))), Thread),
             assertz(saver(Thread))
           )).

%!  finish_saving is det.
finish_saving :-
    start_saving,
    forall(retract(saver(Thread)), thread_join(Thread, _)).

save(Image-Generations) :-
    Image = image(Name, About, Ranges),
    is_worth_finding(Ranges, 0),
    write_whole(Name, qlf, write_clauses(Name, Ranges), Size),
    generations(Image, Generations),
    findall(Head, ( member(range(Head, From, To), Ranges), To > From ), Heads),
    write_whole(Name, about, write_about(about(Size, Heads, About)), _).

% A range is reached only by way of all the clauses before it.
is_worth_finding([], Balance) :-
    Balance >= 0.
is_worth_finding([range(_, From, To)|Ranges], Balance) :-
    Next is Balance + 20 * (To - From) - From,
    is_worth_finding(Ranges, Next).

write_whole(Name, Extension, Write, Size) :-
    file_name_extension(Name, Extension, File),
    Mark is random(1 << 62),
    atomic_list_concat([File, Mark], '.', Draft),
    call_cleanup(( call(Write, Draft), size_file(Draft, Size), rename_file(Draft, File) ),
                 catch(delete_file(Draft), error(_, _), true)).

write_clauses(Name, Ranges, File) :-
    '$qlf_open'(File),
    file_base_name(Name, Source),
    '$qlf_start_file'(Source),
    forall(( member(range(Head, From, To), Ranges), To > From ), write_range(user:Head, From, To)),
    '$qlf_end_part',
    '$qlf_close'.

write_range(Head, From, To) :-
    nth_clause(Head, Number, Clause),
    ( Number > From -> '$qlf_assert_clause'(Clause, development) ; true ),
    Number =:= To,
    !.

write_about(Term, File) :-
    open(File, write, Out, [type(binary)]),
    fast_write(Out, Term),
    close(Out).

%!  open_image(+Name, -About, -Heads, -In) is semidet.
%   It has clauses for Heads. Once it is open, another run that trims the cache does no harm.
open_image(Name, About, Heads, In) :-
    file_name_extension(Name, about, AboutFile),
    file_name_extension(Name, qlf, File),
    catch(as_ourselves(( setup_call_cleanup(open(AboutFile, read, Head, [type(binary)]),
                                            fast_read(Head, about(Size, Heads, About)), close(Head)),
                         size_file(File, Size),
                         open(File, read, In, [type(binary)])
                       )),
          error(_, _), fail).

%!  load_image(+In, +Heads) is det.
%   Add its clauses, and close it. Only a multifile predicate keeps those that it has.
load_image(In, Heads) :-
    findall(Head, ( member(Head, Heads), \+ predicate_property(user:Head, multifile) ), Own),
    setup_call_cleanup(set_multifile(Own, true), '$qlf_load'(user:In, _), ( set_multifile(Own, false), close(In) )).

set_multifile(Heads, Value) :-
    forall(member(Head, Heads), '$set_predicate_attribute'(user:Head, multifile, Value)).
