"""The demo's imagery: 16 public drone tiles of Banepa, in Nepal. They are fetched, not shipped."""

NAME = "Banepa"
CREDIT = "OpenAerialMap contributors and the Humanitarian OpenStreetMap Team, CC BY 4.0"
PUBLIC_URL = (
    "https://raw.githubusercontent.com/hotosm/fAIr-models/"
    "406c6d62e24398b3e06c09f2e640a4e2bc9a115c/data/sample/predict/oam"
)

# For each tile's column and row, the sums of its image and of the sidecar that places it.
_TILES = {
    "386697-220243": (
        "acfe889bf90273bc007aee671463a0bd477f9ad2e410525a153544e7af0b0f4d",
        "6856389a09665096a680284a05b125fd5602168167e0d56fb9b2a07f76326023",
    ),
    "386697-220244": (
        "9c48a96e11d064057490b00400598a7059e32a041d8833e28b066619f7550b99",
        "4c20510bd8d6ab61170766652bd4bfbda66f09bb3cc60bd6d8efe99e461064ab",
    ),
    "386697-220245": (
        "6d8c6356332961595305046d686588980e6b35fd6b9d8e6e8928a8559cfb4202",
        "66b70900aff360ab9d9b0085dab32d5de2bf88c6da60aa260fb4c8594099216c",
    ),
    "386697-220246": (
        "f8465a4548247780e4390cafb6c3244604a90dd5db4c255f66dbf74e5af7694e",
        "4344b86cf0fbe3df43d5e1d17aa3c1633d249a7b4cbdb121fd4829154cb8eaf8",
    ),
    "386698-220243": (
        "3d53514c47e6a2fe610d0660072f6463f37dfea0649664bba71f4d0ba4f36c5e",
        "48f2cee8d11082713d27cf775850b26159ed4944696889a342ddaf1cdc788ccf",
    ),
    "386698-220244": (
        "d2bf9e9da417c25432c1a6ed4e9e02001d1e1ce67c3692f41cd86ae94d7bb365",
        "5d6bcccb916046a730c56f18fba02f94752aa9e22b6bb56f05245bb36b1340b7",
    ),
    "386698-220245": (
        "29a3f1aac9fef6e2de8d563a5b066080b883d702aec2181f41322d6c1d921005",
        "c613d2363916c7e2a1a447d8518762b379b55c2f414da29ad22898353b09d7c8",
    ),
    "386698-220246": (
        "c1b870707a98a2d3816844cbcc6e6082391b0b0e1f8c65e5816290c56a2f5360",
        "4084d4dffb722150abced5fb304dc4ef4f2514371f6e819afbe12edc5ab5435d",
    ),
    "386699-220243": (
        "86cb6a0ac453c2e9ffc6037a84da0e11f30e99f31d72519572d2a015321a9eda",
        "9b2fcd16c1ea62eb2a089534676fb53a81031f3b887cb24a2cacde5575054f9d",
    ),
    "386699-220244": (
        "8746b75fd4e5f3cccaeee26f92187151bb605e66e7f3341bd6285b695bce59af",
        "0e943a96f2e62d07e52dda3ce8456fddb19e6a75b5f5817b63462ce93c406f48",
    ),
    "386699-220245": (
        "da4dda9c51127e68d3d225ad524ca16eb7acad95321f93a1c9515dfa52d4ff0f",
        "d6de45e25486f28ae9f1462ea3f73bf5f63c5dec663d3b673b9c096d0ba4c489",
    ),
    "386699-220246": (
        "30300ed8b05c39b83ab793925892031cde1516d053ad6b4506b5abc39b621c80",
        "4515d5985a4a6c98e066ffaa62010801c07742ade35c8f419635d42792fd43d4",
    ),
    "386700-220243": (
        "964a515f6c40ecb98b82f9171e9b216fee9ebb5a075d87009b23b57c1e383acf",
        "b67bcf8ffe0414f53a1465b15d273cee6763bea33c318f7d4c29c34d71204fec",
    ),
    "386700-220244": (
        "86cbd1eea155cdc4499f04c31734458fcbf21f29c16743ad4ee9343fd85a0ce1",
        "8178f6e17585551324489a4555969c47e2a1b311cc4ce2c8a64b09df7ea586c4",
    ),
    "386700-220245": (
        "8ff3b043cfa23c6b4e6d24e2164dd8c4364d95b0149faa877b74e442ca3a53ce",
        "4947add84b38b42c2bb48c8e418dbd9c816272e36ba00b7c67b65646602c2f88",
    ),
    "386700-220246": (
        "80270c4477a5b77fc2903316388cd20de9a860e17b9e506f9cd1d5f191984c6d",
        "9768dcb74758a073eb135bdacda6af7b052cffb69d77ea7c15ed24dda4206b10",
    ),
}
SHA256_SUMS = {
    f"OAM-{tile}-19{suffix}": checksum
    for tile, checksums in _TILES.items()
    for suffix, checksum in zip((".tif", ".tif.aux.xml"), checksums, strict=True)
}
