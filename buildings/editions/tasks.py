"""The jobs that preview an edition and apply it, and what follows its revert."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from django.dispatch import receiver

from buildings.editions import features, merging, report, stored
from buildings.editions.holdings import Holdings
from buildings.editions.models import Edition
from buildings.editions.recognising import updatable
from buildings.editions.source import Source, adapt
from buildings.editions.terms import Covers, Fate
from buildings.footprints import Footprints, ReadOptions
from buildings.formats import osm
from buildings.formats.read import read_footprints
from buildings.models import Building, Change, Layer, Retirement
from buildings.records import Columns
from buildings.register.altering import alter, reverted
from buildings.tasks import live_layer, start_classification
from core import uploads
from core.errors import EavesError
from core.jobs import queue
from core.jobs.queue import Result
from core.locks import take_turn
from core.models import Job, Upload, User
from core.progress import Progress


@dataclass(frozen=True)
class _Comparison:
    held: Holdings
    source: Source
    plan: merging.Plan
    renewal: features.Renewal

    @property
    def summary(self) -> dict[str, Any]:
        return report.summarise(self.plan, self.source) | {
            "features_added": len(self.renewal.added),
            "features_removed": len(self.renewal.removed),
        }


def start_preview(layer: Layer, upload: Upload, owner: User | None, **order: Any) -> Job:
    if not updatable().filter(pk=layer.pk).exists():
        raise EavesError("Only an imported layer of buildings can take a newer edition.")
    title = f"Compare {upload.name} with {layer.name}"
    return queue.start(
        preview_edition, title, owner, layer=layer.pk, upload=str(upload.pk), **order
    )


def preview_edition(job: Job, progress: Progress, layer: int, upload: str, **order: Any) -> Result:
    file = _read(kept := uploads.by_id(upload), order, progress)
    _take_turn(layer)
    target = live_layer(layer)
    found = _compare(target, file, order, progress)
    edition = target.editions.create(
        upload=kept,
        order=order,
        follows=target.editions.standing().first(),
        summary=found.summary,
        former_schema=target.schema,
        former_columns=target.columns,
    )
    progress(0.8, "Listing the differences")
    stored.save_differences(edition, found.plan, found.held, file)
    progress(1, f"Compared {len(file):,} buildings")
    return {"edition": edition.pk}


def start_update(edition: Edition, owner: User | None) -> Job:
    _require_current(edition)
    title = f"Update {edition.layer.name} from {edition}"
    return queue.start(apply_edition, title, owner, edition=edition.pk, layer=edition.layer_id)


def apply_edition(job: Job, progress: Progress, edition: int, layer: int) -> Result:
    """Merge afresh with the layer locked, since people may have changed it after the preview."""
    chosen = Edition.objects.get(pk=edition)
    file = _read(chosen.upload, chosen.order, progress)
    _take_turn(layer)
    chosen.refresh_from_db()
    chosen.layer = target = live_layer(layer)
    target.lock()
    _require_current(chosen)
    found = _compare(target, file, chosen.order | {"covers": chosen.summary["covers"]}, progress)
    chosen.summary = found.summary

    progress(0.6, "Updating the buildings")
    alterations = stored.alterations_of(found.plan, found.held, file)
    if any(len(each.buildings) for each in alterations):
        change = alter(target, alterations, job.owner, action=Change.Action.EDITION)
    elif found.renewal:
        change = target.note(Change.Action.EDITION, job.owner)
    else:
        progress(1, "The layer is up to date already")
        return {"layer": layer, "counts": chosen.summary["counts"]}
    change.after["file"] = str(chosen)
    if linked := chosen.summary["counts"][Fate.LINKED]:  # Their edits are reshapings.
        change.after |= {"linked": linked, "reshaped": change.after["reshaped"] - linked}
    change.save(update_fields=["after"])
    if found.renewal:
        features.renew(chosen, found.renewal)
    schema = found.plan.cells.table.schema.serialize().to_pybytes()
    _describe(target, schema, asdict(found.source.columns))
    chosen.change = change
    chosen.save()
    chosen.differences.all().delete()  # The history has them now.
    _classify(chosen, job.owner, job)
    progress(1, f"Updated {change.building_count:,} buildings")
    return {"layer": layer, "counts": chosen.summary["counts"]}


def _read(upload: Upload, order: dict[str, Any], progress: Progress) -> Footprints:
    progress(0, f"Reading {upload.name}")
    return read_footprints(upload.gdal_path(), ReadOptions(**order.get("options", {})))


def _take_turn(layer: int) -> None:
    """An edition may retype columns, so no other may read them meanwhile."""
    take_turn(f"editions {layer}")


def _compare(
    layer: Layer, file: Footprints, order: dict[str, Any], progress: Progress
) -> _Comparison:
    if file.format == osm.FORMAT != layer.format:
        raise EavesError(
            f"{layer.name} does not come from OpenStreetMap, so an extract is no edition of it. "
            "Import the extract as a layer of its own, and it will lend its roads and POIs."
        )
    progress(0.2, f"Comparing it with {layer.name}")
    held, columns = stored.load_holdings(layer), Columns(**layer.columns)
    wanted = replace(columns, **order.get("columns", {}))
    source = adapt(file, held, columns, wanted, by_id=order.get("match") != "outline")
    plan = merging.merge(held, source, Covers(order["covers"]) if order.get("covers") else None)
    return _Comparison(held, source, plan, features.compare(layer, file, plan.covers))


def _require_current(edition: Edition) -> None:
    if edition.change_id:
        raise EavesError("This preview has been applied already.")
    if edition.follows != edition.layer.editions.standing().first():
        raise EavesError("The layer has had another edition since this preview. Preview it again.")


def _describe(layer: Layer, schema: bytes | memoryview, columns: dict[str, Any]) -> None:
    Layer.objects.filter(pk=layer.pk).update(schema=schema, columns=columns)


def _classify(edition: Edition, user: User | None, parent: Job | None = None) -> None:
    """Classify the layer again and, if its features were renewed, the layers that borrow them."""
    layer = edition.layer
    borrowers = (
        Layer.objects.live().filter(context=layer, building_count__gt=0).exclude(pk=layer.pk)
    )
    for each in (layer, *(borrowers if edition.last_feature is not None else ())):
        start_classification(each, user, parent)


@receiver(reverted)
def _follow_revert(change: Change, undoing: Change, **_: Any) -> None:
    """The layer's columns and features go back with the last of the edition's buildings."""
    if change.action != Change.Action.EDITION:
        return
    layer = change.layer
    edition = layer.editions.standing().first()
    if not edition or edition.change != change:
        raise EavesError(
            "That has been undone already."
            if change.edition.reverted
            else "The layer has had a later edition. Revert that first."
        )
    if (left := change.edits.filter(undone_by=None).first()) and edition.summary["retyped"]:
        raise EavesError(
            "This edition changed the type of a column, so it can be reverted only as a whole. "
            f"First revert any later change to its buildings, such as {left.building}."
        )
    if left:
        return
    if bytes(layer.schema) != bytes(edition.former_schema):
        # What the edition brought stays as retired rows, whose values the columns no longer fit.
        brought = Building.with_retired.filter(edits__change=change, retired=Retirement.WITHDRAWN)
        brought.update(attributes={})
    _describe(layer, edition.former_schema, edition.former_columns)
    if edition.last_feature is not None:
        features.put_back(edition)
        _classify(edition, undoing.user)  # Otherwise the revert's own job is enough.
    edition.reverted = True
    edition.save()
