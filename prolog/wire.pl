:- module(ilp_wire, [read_request/2, write_reply/2, send_integers/1, ask_python/2]).
:- set_module(base(system)).

/** <module> Terms on the pipe to Python

Requests arrive as canonical Prolog text. Replies leave as one line of JSON,
which `ilpbridge.logic.terms` decodes:

  | atom, number, list | the same in JSON                  |
  | compound           | {"f": Name, "a": Arguments}       |
  | string             | {"s": Text}                       |
  | rational           | {"n": Numerator, "d": Denominator} |
  | variable           | {"v": Number}                     |

'$ints'(List) marks nested lists of integers, which write/2 prints as JSON
many times faster than a walk would.

Long tables of integers go ahead of their reply, in lines like `#[r(1,2),r(3,4)]`. So may a
question for Python, which starts with `?` and is answered as a request is.
*/

%!  read_request(+In, -Request) is det.
%   The user's operators and flags play no part in reading.
read_request(In, Request) :-
    read_term(In, Request, [module(ilp_wire), double_quotes(string)]).

%!  write_reply(+Out, +Reply) is det.
write_reply(Out, Reply) :-
    copy_term_nat(Reply, Copy),
    term_variables(Copy, Variables),
    number_variables(Variables, 0),
    json(Copy, Out),
    nl(Out),
    flush_output(Out).

%!  send_integers(+Nested) is det.
send_integers(Nested) :-
    sig_atomic(( put_char(ilp_replies, #), write(ilp_replies, Nested), nl(ilp_replies), flush_output(ilp_replies) )).

%!  ask_python(+Question, -Answer) is det.
ask_python(Question, Answer) :-
    sig_atomic(( put_char(ilp_replies, ?), write_reply(ilp_replies, Question), read_request(ilp_requests, Answer) )).

json(Term, Out) :-
    (   integer(Term)
    ->  write(Out, Term)
    ;   var(Term)
    ->  get_attr(Term, ilp_wire, Number),
        format(Out, '{"v":~d}', [Number])
    ;   is_list(Term)
    ->  put_char(Out, '['), elements(Term, Out), put_char(Out, ']')
    ;   Term = '$ints'(List)
    ->  write(Out, List)
    ;   compound(Term)
    ->  compound_name_arguments(Term, Name, Arguments),
        write(Out, '{"f":'), text(Name, Out),
        write(Out, ',"a":'), json(Arguments, Out), put_char(Out, '}')
    ;   float(Term)
    ->  float_text(Term, Text), write(Out, Text)
    ;   rational(Term, Numerator, Denominator)
    ->  format(Out, '{"n":~d,"d":~d}', [Numerator, Denominator])
    ;   string(Term)
    ->  write(Out, '{"s":'), text(Term, Out), put_char(Out, '}')
    ;   text(Term, Out)
    ).

elements([], _).
elements([Term|Terms], Out) :-
    json(Term, Out),
    (   Terms == []
    ->  true
    ;   put_char(Out, ','),
        elements(Terms, Out)
    ).

number_variables([], _).
number_variables([Variable|Variables], Number) :-
    put_attr(Variable, ilp_wire, Number),
    Next is Number + 1,
    number_variables(Variables, Next).

float_text(Float, Text) :-
    (   float_class(Float, nan)
    ->  Text = 'NaN'
    ;   float_class(Float, infinite)
    ->  ( Float > 0 -> Text = 'Infinity' ; Text = '-Infinity' )
    ;   format(atom(Text), '~17e', [Float])
    ).

% The decoder accepts other control characters as they are.
text(Atomic, Out) :-
    format(atom(Text), '~w', [Atomic]),
    replace('\\', '\\\\', Text, Text1),
    replace('"', '\\"', Text1, Text2),
    replace('\n', '\\n', Text2, Text3),
    format(Out, '"~a"', [Text3]).

replace(Old, New, Text, Replaced) :-
    atomic_list_concat(Pieces, Old, Text),
    atomic_list_concat(Pieces, New, Replaced).
