from dsh_atelier.experts.fields import split_front_matter
from dsh_atelier.experts.installed import read_expert
from rig.repos import put


def test_terminal_colours_hide_no_key():
    text = "---\nname: tutor\n\x1b[32mtools: Read\x1b[0m\ndescription: Teaches\0\n---\nRole"
    assert split_front_matter(text)[0] == {"name": "tutor", "tools": "Read", "description": "Teaches"}


def test_an_empty_definition_names_the_line_to_add(folder):
    put(folder / "tutor", {"expert.yml": "", "role.md": "Role"})
    assert "id: tutor" in read_expert(folder / "tutor", "home").problem.en
