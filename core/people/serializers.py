from typing import Any

from django.contrib.auth.hashers import make_password
from rest_framework import serializers
from rest_framework.validators import UniqueValidator

from core.models import User
from core.people import roster
from core.people.models import Token
from core.rest import Strict


class PersonSerializer(Strict, serializers.ModelSerializer):
    role = serializers.ChoiceField(User.Role.choices, required=False, help_text="Default: viewer.")
    email = serializers.EmailField(
        required=False,
        allow_blank=True,
        max_length=254,
        help_text="Single sign-on finds the account by it, if the provider has verified it.",
        validators=[
            UniqueValidator(User.objects.all(), "Someone has that email address.", "iexact")
        ],
    )
    active = serializers.BooleanField(source="is_active", required=False)

    class Meta:
        model = User
        fields = [
            *("id", "username", "first_name", "last_name", "email", "role", "active"),
            "last_login",
        ]
        read_only_fields = ["last_login"]

    def validate_username(self, given: str) -> str:
        name = User.normalize_username(given)
        if self.instance:
            if name != self.instance.username:
                raise serializers.ValidationError("A username cannot be changed.")
        elif User.objects.filter(username__iexact=name).exists():
            raise serializers.ValidationError("A user with that username already exists.")
        return name

    def create(self, validated_data: dict[str, Any]) -> User:
        return User.objects.create(password=make_password(None), **validated_data)

    def update(self, instance: User, validated_data: dict[str, Any]) -> User:
        return roster.amend(instance.pk, **validated_data)


class InvitationSerializer(serializers.Serializer):
    url = serializers.URLField(help_text="It works once, within a day.")


class TokenSerializer(Strict, serializers.ModelSerializer):
    user = serializers.CharField(read_only=True)

    class Meta:
        model = Token
        fields = ["id", "name", "read_only", "user", "created", "last_used"]
        read_only_fields = ["created", "last_used"]


class IssuedTokenSerializer(TokenSerializer):
    key = serializers.CharField(read_only=True, help_text="It is never shown again.")

    class Meta(TokenSerializer.Meta):
        fields = [*TokenSerializer.Meta.fields, "key"]
