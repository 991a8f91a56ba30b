:- module(ilp_source, [with_source/3, sources/1, add_source/1, watch_reading/0, is_installed/1,
                       as_ourselves/1, is_ourselves/0,
                       with_text/4, next_term/4, term_after_run/4, unreadable/2]).
:- set_module(base(system)).
:- use_module(library(prolog_wrap), [wrap_predicate/4]).
:- use_module(limits).
:- use_module(notices).

/** <module> Reading terms from the user's files */

:- meta_predicate as_ourselves(0), with_source(+, -, 0), with_text(+, +, -, 0), term_after_run(+, 0, -, -).
:- dynamic opened/1, has_bad_bytes/0, take_terms/2.

%!  sources(-Files) is det.
%   Every file of the user's that has been read.
sources(Files) :-
    findall(File, ( opened(File), exists_file(File) ), Files).

is_ours(File) :-
    module_property(ilp_source, file(Own)),
    file_directory_name(Own, Folder),
    file_directory_name(File, Folder).

%!  is_installed(+File) is semidet.
%   File is part of SWI-Prolog.
is_installed(File) :-
    atom(File),
    current_prolog_flag(home, Home),
    absolute_file_name(Home, Folder),
    absolute_file_name(File, Path),
    atom_concat(Folder, /, Prefix),
    sub_atom(Path, 0, _, _, Prefix).

%!  as_ourselves(:Goal) is semidet.
%   What Goal reads and writes is the cache, and none of the user's doing.
as_ourselves(Goal) :-
    b_setval(ilp_ourselves, true),
    once(Goal),
    b_setval(ilp_ourselves, false).

is_ourselves :-
    nb_current(ilp_ourselves, true).

add_source(File) :-
    ( opened(File) -> true ; assertz(opened(File)) ).

%!  watch_reading is det.
%   From now on, a file that the user's program reads as data is a source too.
watch_reading :-
    wrap_predicate(system:open(Spec, Mode, _), ilp_source, Open3, ( Open3, ilp_source:was_opened(Spec, Mode) )),
    wrap_predicate(system:open(Spec, Mode, _, _), ilp_source, Open4, ( Open4, ilp_source:was_opened(Spec, Mode) )),
    wrap_predicate(system:see(Spec), ilp_source, See, ( See, ilp_source:was_opened(Spec, read) )).

:- public was_opened/2.
was_opened(Spec, Mode) :-
    (   Mode == read, \+ is_ourselves, atomic(Spec), \+ is_stream(Spec), exists_file(Spec),
        absolute_file_name(Spec, File),
        \+ is_installed(File), \+ is_ours(File)
    ->  add_source(File)
    ;   true
    ).

%!  with_source(+File, -In, :Goal) is det.
%   Files are UTF-8 in any locale, unless a byte order mark says otherwise.
with_source(File, In, Goal) :-
    add_source(File),
    setup_call_cleanup(open_source(File, In),
                       ( check_line_ends(File, In), stream_property(In, encoding(Encoding)),
                         check_clause_lengths(File, Encoding), once(Goal)
                       ),
                       close(In)).

%!  with_text(+Text, +File, -In, :Goal) is det.
%   For what Python has read from File, or what the user has typed.
with_text(Text, File, In, Goal) :-
    setup_call_cleanup(open_string(Text, In), ( set_stream(In, file_name(File)), once(Goal) ), close(In)).

% To SWI-Prolog a lone carriage return ends no line, so one comment would hide the whole file.
check_line_ends(File, In) :-
    stream_property(In, position(Beginning)),
    read_string(In, 1000, Start),
    set_stream_position(In, Beginning),
    (   \+ sub_string(Start, _, _, _, "\n"), sub_string(Start, _, _, After, "\r"), After > 0
    ->  refuse('line-ends', at(File, 0, 0), 'the lines of this file end in carriage returns alone',
               'save it with Unix or Windows line ends')
    ;   true
    ).

open_source(File, In) :-
    catch(open(File, read, In, [encoding(utf8), bom(true)]), error(Formal, _),
          ( message_text(error(Formal, _), Text),
            refuse('unreadable-file', at(File, 0, 0), Text, 'check the path and its permissions')
          )).

%!  next_term(+In, +Dialect, -Term, -Line) is det.
%   Progol's `:- Goal?` is read as `?- Goal`.
next_term(In, Dialect, Term, Line) :-
    ( Dialect == progol -> stream_property(In, position(Start)) ; true ),
    catch(read_term(In, Term, [module(user), term_position(Position)]), Error, true),
    (   var(Error)
    ->  stream_position_data(line_count, Position, Line)
    ;   Error = error(syntax_error(_), _),
        Dialect == progol,
        question(In, Start, Term, Line)
    ->  true
    ;   unreadable(Error, In)
    ),
    check_depth(Term, In, Line),
    check_encoding(In, Term, Line).

%!  term_after_run(+In, :Take, -Term, -Line) is det.
%   Read Term and call Take, until that fails. This is the quick way through a long run of facts,
%   so the loop is compiled. A term of few cells cannot be too deep. read/2 reads as in `user`.
term_after_run(In, Take, Term, Line) :-
    Loop = ( repeat, read(From, Term),
             \+ ( compound(Term), '$term_size'(Term, 5000, _), \+ has_bad_bytes, Take ), !
           ),
    setup_call_cleanup(assertz((take_terms(From, Term) :- Loop), Reference),
                       catch(take_terms(In, Term), error(Formal, Context), unreadable(error(Formal, Context), In)),
                       erase(Reference)),
    ( source_location(_, Line) -> true ; line_count(In, Line) ),
    check_depth(Term, In, Line),
    check_encoding(In, Term, Line).

% The failed read went on to the next full stop. A Progol directive is the
% shortest part of that text that ends in `?` and parses.
question(In, Start, (?- Goal), Line) :-
    character_count(In, End),
    stream_position_data(char_count, Start, Begin),
    Length is End - Begin,
    set_stream_position(In, Start),
    read_string(In, Length, Text),
    sub_string(Text, Before, 1, _, "?"),
    sub_string(Text, 0, Before, _, Prefix),
    string_concat(Prefix, " .", Closed),
    setup_call_cleanup(open_string(Closed, Piece),
                       read_term(Piece, Term, [module(user), term_position(Position), syntax_errors(quiet)]),
                       close(Piece)),
    ( Term = (:- Goal) ; Term = (?- Goal) ),
    !,
    stream_position_data(line_count, Start, First),
    stream_position_data(line_count, Position, Offset),
    Line is First + Offset - 1,
    set_stream_position(In, Start),
    Through is Before + 1,
    read_string(In, Through, _).

unreadable(error(syntax_error(_), _), In) :-
    line_count(In, Line),
    check_encoding(In, '\xFFFD\', Line),
    fail.
unreadable(error(syntax_error(What), Where), In) :-
    !,
    stream_property(In, file_name(File)),
    (   ( Where = file(_, Line, Offset, _) ; Where = stream(_, Line, Offset, _) )
    ->  Column is Offset + 1
    ;   line_count(In, Line), Column = 0
    ),
    message_text(error(syntax_error(What), _), Text),
    downcase_atom(Text, Lower),
    refuse(syntax, at(File, Line, Column), Lower,
           'check the brackets, quotes and commas here, and that the clause before ends in a full stop').
unreadable(error(resource_error(_), _), In) :-
    !,
    line_count(In, Line),
    too_deep(In, Line).
unreadable(Error, _) :-
    throw(Error).

% SWI-Prolog reads bytes that are not UTF-8 as U+FFFD. That is harmless in a
% comment, but in a term it would merge different names.
check_encoding(In, Term, Line) :-
    (   retract(has_bad_bytes)
    ->  (   format(atom(Text), '~w', [Term]),
            sub_atom(Text, _, _, _, '\xFFFD\')
        ->  stream_property(In, file_name(File)),
            refuse(encoding, at(File, Line, 0), 'this file is not UTF-8', 'save it as UTF-8')
        ;   true
        )
    ;   true
    ).

:- multifile user:message_hook/3.
user:message_hook(io_warning(_, _), _, _) :-
    ( has_bad_bytes -> true ; assertz(has_bad_bytes) ).
