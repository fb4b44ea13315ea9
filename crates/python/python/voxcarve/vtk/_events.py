"""Takes the events that the tools use, and leaves the others to the host's camera."""

from collections.abc import Callable

from vtkmodules.vtkCommonCore import vtkCommand
from vtkmodules.vtkRenderingCore import vtkRenderWindowInteractor

# After widgets, which observe at 0.5, and before interactor styles, which observe at 0.
_PRIORITY = 0.25


class Events:
    """Observers of an interactor. Its style stays, so the host's own navigation is kept."""

    def __init__(self, interactor: vtkRenderWindowInteractor) -> None:
        self._interactor = interactor
        self._observers: list[int] = []

    def on(self, event: str, handler: Callable[[], bool]) -> None:
        """Later observers do not get an event for which the handler returns True."""

        def observe(*_: object) -> None:
            if handler():
                command.SetAbortFlag(1)

        event_id = vtkCommand.GetEventIdFromString(event)
        observer = self._interactor.AddObserver(event_id, observe, _PRIORITY)
        command = self._interactor.GetCommand(observer)
        self._observers.append(observer)

    def stop(self) -> None:
        for observer in self._observers:
            self._interactor.RemoveObserver(observer)
        self._observers.clear()
