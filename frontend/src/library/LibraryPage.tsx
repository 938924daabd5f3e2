import { subject } from "../state/route";
import { Gallery } from "./Gallery";
import { Similar } from "./Similar";

export const LibraryPage = () => (subject.value ? <Similar key={subject.value} /> : <Gallery />);
