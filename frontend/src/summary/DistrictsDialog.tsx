export function DistrictsDialog(_: { file: File; onClose(): void }) {
  return null;
}
