:- module(ilp_limits, [check_clause_lengths/2, check_depth/3, too_deep/2]).
:- set_module(base(system)).
:- use_module(library(lists), [member/2]).
:- use_module(notices).

/** <module> Limits on the size of the user's terms

SWI-Prolog holds a clause's whole text before it parses any, and recurses in C over its depth.
*/

max_length(10 000 000).
max_depth(5000).

%!  check_clause_lengths(+File, +Encoding) is det.
%   Looks for a full stop at intervals only, so a large file takes next to no time.
check_clause_lengths(File, Own) :-
    max_length(Most),
    (   exists_file(File), size_file(File, Size), Size > Most
    ->  ( Own == utf8 -> Encoding = octet ; Encoding = Own ),  % we may land inside a character
        setup_call_cleanup(open(File, read, Probe, [encoding(Encoding), bom(false)]),
                           check_from(0, Probe, File, Most),
                           close(Probe))
    ;   true
    ).

check_from(Offset, Probe, File, Most) :-
    seek(Probe, Offset, bof, _),
    (   full_stop_within(Most, 250, Probe)
    ->  (   at_end_of_stream(Probe)
        ->  true
        ;   seek(Probe, 0, current, Here),
            Next is Here + 100 000,
            check_from(Next, Probe, File, Most)
        )
    ;   refuse('clause-too-long', at(File, 0, 0),
               'there is no full stop within ~D characters after byte ~D'-[Most, Offset],
               'check that this is a Prolog file, and split a long list into several facts')
    ).

full_stop_within(Left, Step, Probe) :-
    Left > 0,
    read_string(Probe, Step, Text),
    (   ( at_end_of_stream(Probe) ; member(Stop, [".\n", ".\r", ". ", ".\t", ".%"]), sub_string(Text, _, _, _, Stop) )
    ->  true
    ;   Less is Left - Step,
        Longer is min(2 * Step, Less),
        full_stop_within(Less, Longer, Probe)
    ).

%!  check_depth(+Term, +In, +Line) is det.
check_depth(Term, In, Line) :-
    max_depth(Most),
    ( \+ '$term_size'(Term, Most, _), deeper_than(Term, Most) -> too_deep(In, Line) ; true ).

% A list is one level, however long.
deeper_than(Term, Depth) :-
    compound(Term),
    Less is Depth - 1,
    (   Less < 0
    ->  true
    ;   Term = [First|Rest]
    ->  ( deeper_than(First, Less) -> true ; nonvar(Rest), Rest = [_|_] -> deeper_than(Rest, Depth) ; deeper_than(Rest, Less) )
    ;   arg(_, Term, Argument),
        deeper_than(Argument, Less)
    ).

%!  too_deep(+In, +Line)
too_deep(In, Line) :-
    max_depth(Most),
    stream_property(In, file_name(File)),
    refuse('term-too-deep', at(File, Line, 0), 'this term is nested more than ~D deep'-[Most],
           'split it into several facts, or use a list').
