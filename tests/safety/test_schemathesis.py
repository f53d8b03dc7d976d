from tests.safety.support import fuzz


def test_no_request_gets_a_500_or_an_undocumented_reply(library, digits, folder):
    fuzz(library, folder, examples=8, phases="fuzzing")
