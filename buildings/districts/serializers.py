from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework_gis.fields import GeometryField

from buildings.districts.census import MAX_FLOORS
from buildings.districts.models import Assumptions, District
from buildings.districts.populations import read_populations
from buildings.districts.residents import Basis
from buildings.districts.spreadsheet import DELIMITERS
from buildings.serializers import ReadOptionsSerializer, text_field
from core.rest import Strict
from core.serializers import CompleteUploadField

MIN_AREA_PER_PERSON_M2, MAX_AREA_PER_PERSON_M2 = 1, 1000
BASES = [(basis.value, basis.value) for basis in Basis]


def _residents() -> serializers.FloatField:
    return serializers.FloatField(allow_null=True, help_text="Null until the layer is classified.")


def _floor_area() -> serializers.FloatField:
    return serializers.FloatField(help_text="Footprint x floors, of residential buildings only.")


class DistrictColumnsSerializer(Strict):
    """A column that is not given is guessed. An empty one means that there is none."""

    name = text_field(trim_whitespace=False)
    population = text_field(trim_whitespace=False)


class BoundariesSerializer(Strict):
    upload = CompleteUploadField()
    options = ReadOptionsSerializer(required=False)
    columns = DistrictColumnsSerializer(required=False)


@extend_schema_field({"oneOf": [{"type": "integer"}, {"type": "string"}]})
class PopulationField(serializers.IntegerField):
    def to_internal_value(self, data: Any) -> Any:
        return read_populations([str(data).strip()], [str(self.root.instance)])[0]


class DistrictSerializer(Strict, serializers.ModelSerializer):
    population = PopulationField(
        allow_null=True, help_text="Its known total. It may be sent as text, such as `1 234`."
    )
    geometry = GeometryField(read_only=True, precision=6)

    class Meta:
        model = District
        read_only_fields = ["id", "layer", "name", "covered", "geometry"]
        fields = ["population", "complete", *read_only_fields]


class AssumptionsSerializer(Strict, serializers.ModelSerializer):
    class Meta:
        model = Assumptions
        fields = ["area_per_person_m2", "house_floors", "apartments_floors"]
        floors = {"min_value": 1, "max_value": MAX_FLOORS}
        extra_kwargs = {
            "area_per_person_m2": {
                "min_value": MIN_AREA_PER_PERSON_M2,
                "max_value": MAX_AREA_PER_PERSON_M2,
            },
            "house_floors": floors,
            "apartments_floors": floors,
        }


class ByClassSerializer(serializers.Serializer):
    """A class that no building has may be absent. The empty one is `not classified yet`."""

    use = serializers.DictField(child=serializers.FloatField())
    use_type = serializers.DictField(child=serializers.FloatField())
    shape = serializers.DictField(child=serializers.FloatField())


class BreakdownRowSerializer(serializers.Serializer):
    id = serializers.IntegerField(allow_null=True, help_text="Null unless it is a district.")
    name = serializers.CharField()
    buildings = serializers.IntegerField()
    area_m2 = serializers.FloatField(help_text="Of the footprints.")
    floor_area_m2 = _floor_area()
    population = serializers.IntegerField(allow_null=True, help_text="The known total.")
    complete = serializers.BooleanField(allow_null=True)
    residents = _residents()
    basis = serializers.ChoiceField(BASES, allow_null=True)
    counts = ByClassSerializer()
    areas_m2 = ByClassSerializer()


class AssumedSerializer(serializers.Serializer):
    number = serializers.FloatField()
    origin = serializers.CharField(help_text="`set`, `measured` in the layer, or `usual`.")


class BreakdownSerializer(serializers.Serializer):
    whole = BreakdownRowSerializer()
    districts = BreakdownRowSerializer(many=True, help_text="Last come the buildings in none.")
    file = serializers.CharField(allow_null=True, help_text="Where the districts came from.")
    assumptions = serializers.DictField(child=AssumedSerializer())
    floors_assumed = serializers.IntegerField(help_text="Homes with no believable floors.")


class DelimiterSerializer(serializers.Serializer):
    delimiter = serializers.ChoiceField(list(DELIMITERS), default="comma")


class DistrictNameSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    population = serializers.IntegerField(allow_null=True)


class BuildingResidentsSerializer(serializers.Serializer):
    residents = _residents()
    district = DistrictNameSerializer(allow_null=True)
    basis = serializers.ChoiceField(BASES)
    floors = serializers.FloatField()
    floors_assumed = serializers.BooleanField()
    floor_area_m2 = _floor_area()


class AreaResidentsSerializer(serializers.Serializer):
    residents = _residents()
    homes = serializers.IntegerField(help_text="Residential buildings.")
    floor_area_m2 = _floor_area()
    bases = serializers.ListField(child=serializers.ChoiceField(BASES))
