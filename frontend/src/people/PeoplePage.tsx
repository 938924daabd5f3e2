import { useState } from "preact/hooks";
import { config } from "../config";
import { t } from "../i18n";
import { People } from "./People";
import { Tokens } from "./Tokens";

export function PeoplePage() {
  // Deactivating someone revokes their tokens, so both lists follow any change.
  const [revision, setRevision] = useState(0);
  const list = { revision, onChange: () => setRevision((last) => last + 1) };
  const { isAdministrator } = config.user;
  return (
    <main class="page people">
      <h1>{isAdministrator ? t("People and tokens") : t("Your tokens")}</h1>
      {isAdministrator && <People {...list} />}
      <Tokens {...list} />
    </main>
  );
}
