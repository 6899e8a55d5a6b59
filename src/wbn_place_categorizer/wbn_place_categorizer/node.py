"""The ROS shell around the categorizer."""

from std_msgs.msg import Header
from visualization_msgs.msg import Marker

from placewise_core.drawing import draw_poles, with_caption
from placewise_core.frames import Frame
from placewise_core.inference.heads import Features
from placewise_core.ros.displays import WHITE, marker
from placewise_core.ros.node import FrameNode
from placewise_core.ros.parameters import Setting
from placewise_core.ros.process import run_alone
from placewise_msgs.msg import PlaceCategory
from wbn_place_categorizer.categorizer import Categorizer

LABEL_HEIGHT = 1.0


class CategorizerNode(FrameNode):
    NAME = "wbn_place_categorizer"
    SETTINGS = (Setting("room_model", "", "A file from `placewise rooms train`; empty for the shipped one"),)

    def load(self) -> None:
        self._categorizer = Categorizer(self.path_setting("room_model"))
        self.heads = [self._categorizer.head]
        self._categories = self.output(PlaceCategory, "~/category")

    def forget(self) -> None:
        self._categorizer.reset()

    def process(self, header: Header, frame: Frame, features: Features) -> None:
        category = self._categorizer.update(frame, features)
        message = PlaceCategory(
            header=header,
            category=category.name,
            confidence=category.confidence,
            unfamiliarity=category.unfamiliarity,
            classes=self._categorizer.classes,
            probabilities=category.probabilities.tolist(),
            domains=self._categorizer.domains,
            domain_weights=category.domain_weights.tolist(),
        )
        self._categories.publish(message)
        self.figures, caption = {"category": category.name}, f"{category.name}, {category.confidence:.0%}"
        self.displays.show(
            header, lambda: with_caption(draw_poles(frame, ()), caption), lambda: [self._label(caption)]
        )

    def _label(self, caption: str) -> Marker:
        label = marker(self.feed.robot.base, "category", Marker.TEXT_VIEW_FACING, 0.3, WHITE, text=caption)
        label.pose.position.z = LABEL_HEIGHT
        return label


def main() -> None:
    run_alone(CategorizerNode)
