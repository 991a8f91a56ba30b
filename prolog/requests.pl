:- module(ilp_requests, [needs_no_facts/1]).
:- set_module(base(system)).
:- use_module(analyse).
:- use_module(facts).
:- use_module(modes).

/** <module> The requests that postponed facts can wait for

These run none of the user's code, and look at no fact. Trees and mining on cached tables make no
others, so their Prolog stays small. Leaving one out costs only time.
*/

%!  needs_no_facts(+Request) is semidet.
needs_no_facts(whole_relation(Template, _)) :-
    !,
    traits(Template, Traits), memberchk(facts, Traits),
    template(Template, _, Goal),
    \+ is_postponed(Goal).
needs_no_facts(hooks(_)) :-
    !,
    \+ clause(user:aleph_false, _).
needs_no_facts(Request) :-
    compound_name_arity(Request, Name, _),
    memberchk(Name, [ analyse, case_lines, check_examples, clause_readings, clause_texts, comparison_table,
                      conclusions, constant_ids, declared_signatures, determinations, example_count, example_lines,
                      example_predicates, finish_saving, forget_notices, forget_runs, guard_template,
                      head_slots, id_terms, keyed_relations, labels, literal_bounds, model_entries,
                      number_from, numbers_from, offer_classes, preamble, prepare_saturation, prolog_version,
                      read_examples, read_model, read_modes, read_theory, relax_depth, restore_ids,
                      select_cases, set_limits, settings, slot_of_argument, sources, start_saving,
                      take_values, target_kind, term_ids
                    ]).
