:- module(ilp_notices,
          [ notice/6, refuse/4, take_notices/1, forget_notices/0, message_text/2, brief/2,
            set_place/1, current_place/1, record_definition/2, definition_place/2
          ]).
:- set_module(base(system)).
:- use_module(library(lists), [member/2]).

/** <module> What the user is told, and where it applies

A place is at(File, Line, Column), with column 0 for a whole line, or `none`.
A message is an atom or Format-Arguments.
*/

:- dynamic pending/1, noticed/2, defined_at/3.

%!  notice(+Level, +Code, +Subject, +Place, +Message, +Help) is det.
%   Queue a message, once for each Code and Subject.
notice(_, Code, Subject, _, _, _) :-
    noticed(Code, Subject),
    !.
notice(Level, Code, Subject, Place, Message, Help) :-
    assertz(noticed(Code, Subject)),
    diagnostic(Level, Code, Place, Message, Help, Diagnostic),
    assertz(pending(Diagnostic)).

%!  refuse(+Code, +Place, +Message, +Help)
%   End the request, because the user's input is at fault.
refuse(Code, Place, Message, Help) :-
    diagnostic(error, Code, Place, Message, Help, Diagnostic),
    throw(ilp(refused(Diagnostic))).

diagnostic(Level, Code, Place, Message, Help, [Level, Code, Text, HelpText, Place]) :-
    rendered(Message, Text),
    rendered(Help, HelpText).

rendered(Format-Arguments, Text) :-
    !,
    format(atom(Text), Format, Arguments).
rendered(Text, Text).

%!  take_notices(-Diagnostics) is det.
take_notices(Diagnostics) :-
    findall(Diagnostic, retract(pending(Diagnostic)), Diagnostics).

%!  forget_notices is det.
%   Let each be given again.
forget_notices :-
    retractall(noticed(_, _)).

%!  message_text(+Message, -Text) is det.
%   The first line of SWI-Prolog's own wording of an error or a message.
message_text(error(resource_error(_), _), 'stack overflow') :-
    !.
message_text(error(existence_error(procedure, Indicator), _), Text) :-
    !,
    strip_module(Indicator, _, Plain),
    format(atom(Text), '`~q` is not defined', [Plain]).
message_text(Message, Text) :-
    ( Message = error(Formal, _) -> Bare = error(Formal, _) ; Bare = Message ),
    '$messages':translate_message(Bare, Lines, []),
    with_output_to(string(Printed), print_message_lines(current_output, '', Lines)),
    split_string(Printed, "\n", " ", Parts),
    (   member(First, Parts), First \== ""
    ->  atom_string(Text, First)
    ;   Text = ''
    ).

%!  brief(+Term, -Text) is det.
%   Term as it would be typed, with deep parts left out.
brief(Term, Text) :-
    copy_term_nat(Term, Copy),
    numbervars(Copy, 0, _, [singletons(true)]),
    format(atom(Text), '~W', [Copy, [quoted(true), numbervars(true), max_depth(10), cycles(true)]]).

%!  set_place(+Place) is det.
%!  current_place(-Place) is det.
%   The directive being run.
set_place(Place) :-
    nb_setval(ilp_place, Place).

current_place(Place) :-
    ( nb_current(ilp_place, Current) -> Place = Current ; Place = none ).

%!  record_definition(+Indicator, +Place) is semidet.
%   Fails if the predicate already has a place.
record_definition(Name/Arity, Place) :-
    \+ defined_at(Name, Arity, _),
    assertz(defined_at(Name, Arity, Place)).

%!  definition_place(+Indicator, -Place) is det.
definition_place(Name/Arity, Place) :-
    (   defined_at(Name, Arity, Recorded)
    ->  Place = Recorded
    ;   functor(Head, Name, Arity),
        current_predicate(Module:Name/Arity),
        module_property(Module, class(user)),
        predicate_property(Module:Head, file(File)),
        predicate_property(Module:Head, line_count(Line))
    ->  Place = at(File, Line, 0)
    ;   Place = none
    ).
