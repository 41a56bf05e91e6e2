"""Which tests `make quick` leaves out. Any other test can join them with `@pytest.mark.slow`."""

from hypothesis import is_hypothesis_test

SLOW_FIXTURES = {"browser", "server", "stan"}
SLOW_FILES = {"test_shared_server.py", "test_stan_set_up.py", "test_start_up.py"}  # they start programs of their own
SLOW_TESTS = {  # large simulations, and tours of every tab or handout
    "test_binary_theory.py": ["test_expected_coverage_with_binary_nodes_is_what_the_simulation_finds"],
    "test_double_robust.py": [
        "test_kang_schafer_agrees_with_the_long_run",
        "test_the_four_pattern_design_agrees_with_the_long_run",
        "test_tiny_samples_and_poor_overlap_give_counts_and_never_a_silent_nan",
    ],
    "test_performance.py": ["test_monte_carlo_errors_match_the_spread_over_seeds_even_when_pooled"],
    "test_pool.py": ["test_a_task_wrongly_thought_quick_makes_way_and_still_finishes"],
    "test_sampling.py": ["test_direct_draws_have_the_distribution_of_real_rows"],
    "test_screen.py": ["test_lecture_mode_shows_any_tab_with_the_live_controls_and_nothing_else"],
    "test_table2.py": ["test_all_cells_agree_with_the_long_run"],
    "test_table2_page.py": ["test_the_bare_address_has_a_long_run_and_a_link_or_a_new_seed_the_usual_thousand"],
    "test_teaching.py": [
        "test_figures_have_their_marks_and_legends_and_the_handout_stands_alone",
        "test_the_python_and_the_command_reproduce_the_numbers_on_the_page",
    ],
}


def is_slow(item):
    return (
        item.path.parent.name == "browser"
        or not SLOW_FIXTURES.isdisjoint(item.fixturenames)
        or is_hypothesis_test(item.obj)
        or item.path.name in SLOW_FILES
        or item.originalname in SLOW_TESTS.get(item.path.name, [])
    )
