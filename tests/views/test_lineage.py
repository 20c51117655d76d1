from evolvelab.views.lineage import ancestry, family_tree, members
from tests.views.journals import written_run


def test_children_hang_under_their_parent_with_its_diagnosis(tmp_path):
    with written_run(tmp_path) as journal:
        tree = family_tree(journal)
    seed, child, dropped = members(tree)
    assert [member.id for member in (*tree, *seed.children)] == ["trace", "g1-1", "g1-2"]
    assert seed.diagnosis is None
    assert child.diagnosis.candidate == "trace"
    assert (list(seed.placings), seed.survived, len(seed.rejections)) == ([0, 1], (0,), 1)
    assert dropped.last_placing.dropped
    assert ancestry(tree, "g1-1") == [seed, child]
    assert ancestry(tree, "none") == []
