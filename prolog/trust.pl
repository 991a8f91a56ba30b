:- module(ilp_trust, [distrust/0]).
:- set_module(base(system)).
:- use_module(library(lists), [member/2]).
:- use_module(library(prolog_wrap), [wrap_predicate/4]).
:- use_module(notices).
:- use_module(source).

/** <module> What a task may not do unless the user trusts it

The built-ins themselves are wrapped, so it makes no difference how a goal is built or which
library calls it. SWI-Prolog reaches processes and sockets through foreign libraries, so only
those of its own that merely compute may be loaded.
*/

%!  distrust is det.
distrust :-
    forall(( forbids(Head, Test, Act), functor(Head, Name, Arity), current_predicate(system:Name/Arity),
             predicate_property(system:Head, foreign)  % which of them are differs between versions
           ),
           forbid(system:Head, Test, Act)).

forbid(Module:Head, Test, Act) :-
    wrap_predicate(Module:Head, ilp_trust, Wrapped,
                   ( ilp_trust:Test, \+ ilp_trust:is_caching(Head, Act) -> ilp_trust:stop(Head, Act) ; Wrapped )).

forbids(shell(_, _), true, process).
forbids(open_xterm(_, _, _, _, _), true, process).
forbids('$open_xterm'(_, _, _, _, _), true, process).
forbids(see(File), is_pipe(File), process).
forbids(open(File, Mode, _), changes(File, Mode), file(File)).
forbids(open(File, Mode, _, _), changes(File, Mode), file(File)).
forbids(tell(File), \+ is_output(File), file(File)).
forbids(append(File), \+ is_output(File), file(File)).
forbids(protocol(File), true, file(File)).
forbids(protocola(File), true, file(File)).
forbids(delete_file(File), true, file(File)).
forbids(delete_directory(File), true, file(File)).
forbids(rename_file(File, _), true, file(File)).
forbids(make_directory(File), true, file(File)).
forbids('$tmp_file_stream'(_, _, File, _), true, file(File)).
forbids('$mark_executable'(File), true, file(File)).
forbids('$qlf_open'(File), \+ ( is_installed(File), file_name_extension(_, qlf, File) ), file(File)).
forbids('$open_shared_object'(File, _, _), \+ only_computes(File), foreign(File)).
forbids(open_shared_object(File, _), \+ only_computes(File), foreign(File)).
forbids(open_shared_object(File, _, _), \+ only_computes(File), foreign(File)).
forbids(unwrap_predicate(_, Wrapper), Wrapper == ilp_trust, unwrap).

:- public is_caching/2, is_pipe/1, changes/2, is_output/1, only_computes/1, stop/2.

% Only files in the fact cache, so that the mark opens no other door.
is_caching(Goal, file(_)) :-
    is_ourselves,
    ( Goal = rename_file(From, To) -> Files = [From, To] ; arg(1, Goal, Only), Files = [Only] ),
    forall(member(File, Files),
           ( atom(File), file_directory_name(File, Folder), sub_atom(Folder, _, _, 0, '/ilpbridge/facts') )).

is_pipe(File) :-
    subsumes_term(pipe(_), File).

changes(File, Mode) :-
    ( is_pipe(File) -> true ; Mode \== read, \+ is_device(File) ).

is_device(File) :-
    atomic(File),
    atom_string(Name, File),
    memberchk(Name, ['/dev/null', '/dev/stdout', '/dev/stderr']).

is_output(File) :-
    ( File == user ; is_device(File) ; atomic(File), is_stream(File) ),
    !.

only_computes(File) :-
    is_installed(File),
    library_name(File, Name),
    memberchk(Name, [ double_metaphone, files, inclpr, isub, json, md54pl, memfile, ntriples, pcre4pl,
                      porter_stem, readutil, sgml2pl, sha4pl, snowball, time, turtle, unicode4pl, uri,
                      uuid, yaml4pl, zlib4pl
                    ]),
    ( Name == files -> initialization(forbid_changes_of_files) ; true ).

library_name(File, Name) :-
    file_base_name(File, Base),
    file_name_extension(Name, _, Base).

% library(filesex) is loaded for its handling of paths, but has these too.
forbid_changes_of_files :-
    forall(member(Head-Test, [ link_file(_, File, _)-true, chmod_(File, _)-true,
                               set_time_file(File, _, New)-(New \== []) ]),
           forbid(files_ex:Head, Test, file(File))).

stop(Goal, Act) :-
    act_text(Act, Goal, Text),
    (   prolog_current_frame(Frame), caller(Frame, Indicator), definition_place(Indicator, Place), Place \== none
    ->  true
    ;   current_place(Place)
    ),
    Message = 'the task tries to ~w'-[Text],
    Help = 'if you have read the task and trust it, pass `--trust`, or `trust=True` in Python',
    forget_notices,
    notice(error, untrusted, Text, Place, Message, Help),  % in case the exception is caught
    refuse(untrusted, Place, Message, Help).

act_text(file(File), Goal, Text) :-
    (   is_pipe(File)
    ->  act_text(process, Goal, Text)
    ;   var(File)
    ->  Text = 'write a temporary file'
    ;   format(atom(Text), 'write or delete `~w`', [File])
    ).
act_text(process, Goal, Text) :-
    arg(1, Goal, Command),
    brief(Command, Shown),
    format(atom(Text), 'start a process, `~w`', [Shown]).
act_text(unwrap, _, 'remove the guard that keeps it from processes and files').
act_text(foreign(File), _, Text) :-
    library_name(File, Name),
    format(atom(Text), 'load the foreign library `~w`, which could start processes, open sockets or change files', [Name]).

caller(Frame, Indicator) :-
    (   prolog_frame_attribute(Frame, predicate_indicator, user:Indicator)
    ;   prolog_frame_attribute(Frame, parent, Parent),
        caller(Parent, Indicator)
    ).
