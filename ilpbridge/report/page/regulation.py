"""The page of a regulation study."""

from ilpbridge.bio.regulation.result import Regulation
from ilpbridge.report import regulation
from ilpbridge.report.page.render import filled

_MOST_INFLUENCES = 15
_LEAST_SHARE_DRAWN = 0.04


def regulation_page(found: Regulation) -> str:
    result = regulation.for_reading(found, _LEAST_SHARE_DRAWN, in_code=True)
    return filled(
        "regulation",
        result,
        [],
        found=found,
        result=result,
        study=regulation,
        leaders=regulation.leaders(found, _MOST_INFLUENCES),
        least_share=_LEAST_SHARE_DRAWN,
    )
