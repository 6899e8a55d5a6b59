"""Seeded worlds that need no downloaded models."""

from placewise_sim.worlds.building import Building
from placewise_sim.worlds.campus import Campus
from placewise_sim.worlds.offices import Offices, OfficesUpstairs
from placewise_sim.worlds.scenery import Scenery
from placewise_sim.worlds.street import Street

WORLDS: dict[str, type[Scenery]] = {
    "street": Street,
    "campus": Campus,
    "building": Building,
    "offices": Offices,
    "offices_upstairs": OfficesUpstairs,
}
